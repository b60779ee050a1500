import { assignPlan, linkStripeCustomer, listAccounts, resumeOrganization, suspendOrganization } from "@airfield/core";
import {
  operatorAccountView,
  pageInput,
  pageOf,
  resourceVersionOption,
  strictFields,
  suspensionSource,
} from "@airfield/domain";
import { z } from "zod";
import { orgRef } from "../references.ts";
import { procedure, rest } from "../trpc.ts";

const tag = "Plans";
const reason = z.string().trim().min(1, "Say why: the organisation's members see it.").max(500);
const customerId = z.string().regex(/^cus_\w{1,200}$/, "Use a Stripe customer's id, which starts with cus_.");

export const organizationAdminRoutes = {
  list: procedure
    .meta(rest("GET", "/admin/orgs", tag, "List every organisation with its plan and suspension"))
    .input(
      strictFields({
        ...pageInput.shape,
        search: z.string().max(63).optional().describe("Part of the name"),
        deleted: z.boolean().default(false).describe("List the deleted ones instead"),
      }),
    )
    .output(pageOf(operatorAccountView))
    .query(({ ctx, input }) => listAccounts(ctx, input)),

  setPlan: procedure
    .meta(rest("PUT", "/admin/orgs/{org}/plan", tag, "Assign a plan; null lifts all limits and prices"))
    .input(
      strictFields({ ...orgRef.shape, plan: z.string().max(63).nullable(), resourceVersion: resourceVersionOption }),
    )
    .output(operatorAccountView)
    .mutation(({ ctx, input }) => assignPlan(ctx, input)),

  suspend: procedure
    .meta(rest("POST", "/admin/orgs/{org}/suspend", tag, "Stop an organisation's control planes and meters"))
    .input(strictFields({ ...orgRef.shape, reason, source: suspensionSource.default("operator") }))
    .output(operatorAccountView)
    .mutation(({ ctx, input }) => suspendOrganization(ctx, input)),

  resume: procedure
    .meta(rest("POST", "/admin/orgs/{org}/resume", tag, "Lift one source's suspension, or with no source all"))
    .input(strictFields({ ...orgRef.shape, source: suspensionSource.optional() }))
    .output(operatorAccountView)
    .mutation(({ ctx, input }) => resumeOrganization(ctx, input)),

  linkStripe: procedure
    .meta(rest("PUT", "/admin/orgs/{org}/stripe", tag, "Link a Stripe customer; null unlinks"))
    .input(strictFields({ ...orgRef.shape, customerId: customerId.nullable(), resourceVersion: resourceVersionOption }))
    .output(operatorAccountView)
    .mutation(({ ctx, input }) => linkStripeCustomer(ctx, input)),
};
