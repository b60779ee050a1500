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
  appliedManifest,
  asleepOption,
  changePlan,
  clusterView,
  componentName,
  createClusterInput,
  dryRunOption,
  forceOption,
  pageOf,
  previewDigest,
  previewDigestOption,
  updateClusterInput,
} from "@airfield/domain";
import { z } from "zod";
import { clusterRef, orgRef } from "../references.ts";
import { procedure, rest } from "../trpc.ts";
import { clusterSearch, warnings } from "./schemas.ts";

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
    .input(orgRef.extend(createClusterInput.shape))
    .output(clusterView.extend({ warnings, plan: changePlan }))
    .mutation(({ ctx, input }) => createCluster(ctx, input)),

  update: procedure
    .meta(rest("PATCH", "/orgs/{org}/clusters/{name}", tag, "Change a cluster"))
    .input(clusterRef.extend(updateClusterInput.shape))
    .output(clusterView.extend({ warnings, plan: changePlan, previewDigest }))
    .mutation(({ ctx, input }) => updateCluster(ctx, input)),

  applyManifest: procedure
    .meta(rest("POST", "/orgs/{org}/manifests", tag, "Create or replace the clusters of a manifest, all or none"))
    .input(
      orgRef.extend({
        manifest: z.string().describe("Airfield or Kamaji YAML or JSON, up to 1 MiB"),
        asleep: asleepOption,
        dryRun: dryRunOption,
        previewDigest: previewDigestOption,
      }),
    )
    .output(appliedManifest)
    .mutation(({ ctx, input }) => applyManifest(ctx, input)),

  endHostnameGrace: procedure
    .meta(
      rest("DELETE", "/orgs/{org}/clusters/{name}/former-hostnames/{hostname}", tag, "Stop serving a former hostname"),
    )
    .input(clusterRef.extend({ hostname: z.string().max(300), force: forceOption }))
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
