import type { ClusterView } from "@airfield/domain";
import { type Command, Option } from "commander";
import { printCluster } from "../clusters/describe.ts";
import {
  confirm,
  connectToOrg,
  leaf,
  type OrgConnection,
  patienceOf,
  progress,
  RefusedInput,
  withWait,
  withYes,
} from "../frame/index.ts";
import { pollWhile } from "../upgrades/poll.ts";
import { exampleBackupId } from "./backups.ts";
import { followTransfer } from "./follow.ts";

interface RestoreFlags {
  as?: string;
  hostname?: string;
  region?: string;
  backupVersion?: boolean;
}

async function restoreAsNew(
  { api, org }: OrgConnection,
  original: string,
  id: string,
  { as: name = "", hostname, region }: RestoreFlags,
): Promise<ClusterView> {
  const { clusterName } = await api.backups.get.query({ org, id });
  if (clusterName !== original)
    throw new RefusedInput(`Backup ${id} is of cluster ${clusterName}, not of ${original}.`);
  return api.backups.restoreAsNew.mutate({ org, id, name, spec: { region, endpoint: { hostname } } });
}

async function restore(cluster: string, backupId: string, flags: RestoreFlags, command: Command): Promise<void> {
  const patience = await patienceOf(command);
  const stray = flags.as === undefined && (["hostname", "region"] as const).find((flag) => flags[flag] !== undefined);
  if (stray) throw new RefusedInput(`--${stray}: It only goes with --as.`);
  const connection = await connectToOrg(command);
  const { api, org } = connection;
  const name = flags.as ?? cluster;
  if (flags.as === undefined) await confirm(command, `Replace everything in cluster ${name} with backup ${backupId}?`);
  const begun =
    flags.as === undefined
      ? await api.backups.restore.mutate({ org, name, backupId, useBackupVersion: flags.backupVersion })
      : await restoreAsNew(connection, cluster, backupId, flags);
  progress(`Restoring backup ${backupId} into cluster ${name}.`);

  async function read(): Promise<ClusterView> {
    const now = await api.clusters.get.query({ org, name });
    if (now.status.phase === "Deleting") throw new Error(`Cluster ${name} is being deleted.`);
    return now;
  }
  await printCluster(command, await followTransfer(begun, read, ({ status }) => status.transfer, patience));
}

async function cancel(name: string, _flags: object, command: Command): Promise<void> {
  const patience = await patienceOf(command);
  const { api, org } = await connectToOrg(command);
  const cluster = await pollWhile(
    await api.backups.cancelRestore.mutate({ org, name }),
    () => api.clusters.get.query({ org, name }),
    patience,
    ({ status }) => (status.transfer?.finishedAt === null ? "the restore has not ended yet." : undefined),
  );
  await printCluster(command, cluster);
}

export function addRestore(parent: Command): void {
  const command = leaf(parent, "restore <cluster> <backup-id>", "Restore a backup in place, or as a new cluster", [
    `airfield backup restore shop ${exampleBackupId} --wait`,
    `airfield backup restore shop ${exampleBackupId} --as shop-copy --wait`,
  ])
    .option("--as <name>", "make a new cluster of this name, and leave the original alone")
    .option("--hostname <name>", "the new cluster's hostname")
    .option("--region <name>", "the new cluster's region (default: the original's)")
    .addOption(
      new Option("--backup-version", "also take the cluster to the backup's Kubernetes version").conflicts("as"),
    );
  withYes(withWait(command, "the cluster runs on the backup's data")).action(restore);

  const cancelling = leaf(parent, "cancel-restore <cluster>", "Cancel a restore that has not switched yet", [
    "airfield backup cancel-restore shop --wait",
  ]);
  withWait(cancelling, "the restore has ended").action(cancel);
}
