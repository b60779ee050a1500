import { createPlan, deletePlan, listPlans, updatePlan } from "@airfield/core";
import {
  organizationName,
  pageInput,
  pageOf,
  planChange,
  planView,
  resourceVersion,
  resourceVersionOption,
  strictFields,
} from "@airfield/domain";
import { procedure, rest } from "../trpc.ts";

const tag = "Plans";
const named = { name: organizationName.describe("The plan's name") };
const planInput = strictFields({ ...named, ...planChange.shape });
const versionedPlan = planView.extend({ resourceVersion });

export const planRoutes = {
  list: procedure
    .meta(rest("GET", "/admin/plans", tag, "List plans"))
    .input(strictFields(pageInput.shape))
    .output(pageOf(versionedPlan))
    .query(({ ctx, input }) => listPlans(ctx, input)),

  create: procedure
    .meta(rest("POST", "/admin/plans", tag, "Define a plan"))
    .input(planInput)
    .output(versionedPlan)
    .mutation(({ ctx, input }) => createPlan(ctx, input)),

  update: procedure
    .meta(rest("PATCH", "/admin/plans/{name}", tag, "Change a plan; new prices apply from now on"))
    .input(strictFields({ ...planInput.shape, resourceVersion: resourceVersionOption }))
    .output(versionedPlan)
    .mutation(({ ctx, input }) => updatePlan(ctx, input)),

  delete: procedure
    .meta(rest("DELETE", "/admin/plans/{name}", tag, "Delete a plan that nobody has"))
    .input(strictFields(named))
    .output(versionedPlan)
    .mutation(({ ctx, input }) => deletePlan(ctx, input)),
};
