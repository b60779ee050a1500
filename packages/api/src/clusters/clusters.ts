import {
  applyManifest,
  createCluster,
  endHostnameGrace,
  getCluster,
  listClusters,
  readComponentLogs,
  updateCluster,
} from "@airfield/core";
import {
  changePlan,
  clusterLabels,
  clusterName,
  clusterSpecInput,
  clusterView,
  componentName,
  pageOf,
} from "@airfield/domain";
import { z } from "zod";
import { clusterRef, orgRef } from "../references.ts";
import { procedure, rest } from "../trpc.ts";
import { asleep, authorityInput, clusterSearch, dryRun, force, warnings } from "./schemas.ts";

const tag = "Clusters";

export const clusterRoutes = {
  list: procedure
    .meta(rest("GET", "/orgs/{org}/clusters", tag, "List clusters by name"))
    .input(orgRef.extend(clusterSearch))
    .output(pageOf(clusterView))
    .query(({ ctx, input }) => listClusters(ctx, input)),

  get: procedure
    .meta(rest("GET", "/orgs/{org}/clusters/{name}", tag, "Get a cluster"))
    .input(clusterRef)
    .output(clusterView)
    .query(({ ctx, input }) => getCluster(ctx, input)),

  create: procedure
    .meta(rest("POST", "/orgs/{org}/clusters", tag, "Create a cluster"))
    .input(
      orgRef.extend({
        name: clusterName,
        labels: clusterLabels.optional(),
        spec: clusterSpecInput.optional(),
        certificateAuthority: authorityInput.optional(),
        asleep,
        idempotencyKey: z.string().min(1).max(255).optional().describe("Over REST, also the Idempotency-Key header"),
        dryRun,
      }),
    )
    .output(clusterView.extend({ warnings }))
    .mutation(({ ctx, input }) => createCluster(ctx, input)),

  update: procedure
    .meta(rest("PATCH", "/orgs/{org}/clusters/{name}", tag, "Change a cluster"))
    .input(
      clusterRef.extend({
        labels: clusterLabels.optional().describe("Replaces all labels"),
        spec: clusterSpecInput.optional().describe("A merge patch: lists are replaced, and null resets a field"),
        expectedGeneration: z.number().int().optional().describe("Refuse the change at any other generation"),
        force: z.boolean().optional().describe("For an admin: upgrade in spite of the obstacles that are forceable"),
        dryRun,
      }),
    )
    .output(clusterView.extend({ warnings, plan: changePlan }))
    .mutation(({ ctx, input }) => updateCluster(ctx, input)),

  applyManifest: procedure
    .meta(rest("POST", "/orgs/{org}/manifests", tag, "Create or replace the clusters of a manifest, all or none"))
    .input(
      orgRef.extend({ manifest: z.string().describe("Airfield or Kamaji YAML or JSON, up to 1 MiB"), asleep, dryRun }),
    )
    .output(z.object({ items: z.array(clusterView), plans: z.array(changePlan), warnings }))
    .mutation(({ ctx, input }) => applyManifest(ctx, input)),

  endHostnameGrace: procedure
    .meta(
      rest("DELETE", "/orgs/{org}/clusters/{name}/former-hostnames/{hostname}", tag, "Stop serving a former hostname"),
    )
    .input(clusterRef.extend({ hostname: z.string().max(300), force }))
    .output(clusterView)
    .mutation(({ ctx, input }) => endHostnameGrace(ctx, input)),

  logs: procedure
    .meta(rest("GET", "/orgs/{org}/clusters/{name}/logs", tag, "Read the end of a component's log"))
    .input(
      clusterRef.extend({
        component: componentName.default("apiServer"),
        tail: z.number().int().min(1).max(2000).default(200),
      }),
    )
    .output(z.object({ lines: z.array(z.string()) }))
    .query(({ ctx, input }) => readComponentLogs(ctx, input)),
};
