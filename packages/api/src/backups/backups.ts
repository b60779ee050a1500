import {
  cancelRestore,
  createBackup,
  deleteBackup,
  getBackup,
  getBackupQuota,
  listBackups,
  restoreAsNewCluster,
  restoreCluster,
} from "@airfield/core";
import {
  backupKind,
  backupQuotaView,
  backupView,
  clusterLabels,
  clusterName,
  clusterSpecInput,
  clusterView,
  pageInput,
  pageOf,
  previewDigest,
  previewDigestOption,
  restorePreview,
} from "@airfield/domain";
import { z } from "zod";
import { clusterRef, orgRef } from "../references.ts";
import { procedure, rest } from "../trpc.ts";
import { giveUpWrites } from "./moves.ts";

const tag = "Backups";
const one = "/orgs/{org}/backups/{id}";
const restorePath = "/orgs/{org}/clusters/{name}/restore";

const backupId = z.string().min(1).max(63).describe("The backup's id");
const backupRef = orgRef.extend({ id: backupId });
const previewing = {
  dryRun: z.boolean().optional().describe("Change nothing, and give the preview"),
  previewDigest: previewDigestOption,
};
const restoreResult = clusterView.extend({
  preview: restorePreview.nullable().describe("Given by a dry run"),
  previewDigest: previewDigest.nullable(),
});

export const backupRoutes = {
  list: procedure
    .meta(rest("GET", "/orgs/{org}/backups", tag, "List backups, newest first"))
    .input(
      orgRef.extend({
        ...pageInput.shape,
        cluster: clusterRef.shape.name.optional(),
        kind: backupKind.optional(),
        ofDeletedClusters: z.boolean().optional().describe("Only those whose cluster is gone"),
      }),
    )
    .output(pageOf(backupView))
    .query(({ ctx, input }) => listBackups(ctx, input)),

  get: procedure
    .meta(rest("GET", one, tag, "Get a backup"))
    .input(backupRef)
    .output(backupView)
    .query(({ ctx, input }) => getBackup(ctx, input)),

  quota: procedure
    .meta(rest("GET", "/orgs/{org}/backup-quota", tag, "Get the size of the organisation's backups, and their quota"))
    .input(orgRef)
    .output(backupQuotaView)
    .query(({ ctx, input }) => getBackupQuota(ctx, input)),

  create: procedure
    .meta(rest("POST", "/orgs/{org}/clusters/{name}/backups", tag, "Back up a cluster"))
    .input(clusterRef)
    .output(backupView)
    .mutation(({ ctx, input }) => createBackup(ctx, input)),

  delete: procedure
    .meta(rest("DELETE", one, tag, "Delete a backup"))
    .input(backupRef)
    .output(backupView)
    .mutation(({ ctx, input }) => deleteBackup(ctx, input)),

  restore: procedure
    .meta(rest("POST", restorePath, tag, "Replace a cluster's data with a backup's"))
    .input(
      clusterRef.extend({
        backupId,
        useBackupVersion: z.boolean().optional().describe("Also take the cluster to the backup's Kubernetes version"),
        backup: z.boolean().optional().describe("An admin declines the backup of what is replaced with false"),
        ...previewing,
      }),
    )
    .output(restoreResult)
    .mutation(({ ctx, input }) => restoreCluster(ctx, input)),

  cancelRestore: procedure
    .meta(rest("DELETE", restorePath, tag, "Cancel a restore that has not switched yet, or whose copy is lost"))
    .input(clusterRef.extend({ giveUpWrites }))
    .output(clusterView)
    .mutation(({ ctx, input }) => cancelRestore(ctx, input)),

  restoreAsNew: procedure
    .meta(rest("POST", `${one}/clusters`, tag, "Make a new cluster from a backup"))
    .input(
      backupRef.extend({
        name: clusterName,
        labels: clusterLabels.optional().describe("By default the original's"),
        spec: clusterSpecInput.optional().describe("Changes to the original's spec, as a merge patch"),
        ...previewing,
      }),
    )
    .output(restoreResult)
    .mutation(({ ctx, input }) => restoreAsNewCluster(ctx, input)),
};
