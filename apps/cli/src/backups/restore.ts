import type { ClusterView, RestorePreview } from "@airfield/domain";
import { type Command, Option } from "commander";
import { printCluster } from "../clusters/describe.ts";
import { type Previewing, sendPreviewed, withDigestHint, withPreview } from "../clusters/previews.ts";
import {
  connectToOrg,
  leaf,
  type OrgConnection,
  patienceOf,
  print,
  progress,
  RefusedInput,
  withWait,
} from "../frame/index.ts";
import { pollWhile } from "../upgrades/poll.ts";
import { exampleBackupId } from "./backups.ts";
import { followTransfer, withGiveUpWrites } from "./follow.ts";

export interface RestoreFlags {
  as?: string;
  hostname?: string;
  region?: string;
  backupVersion?: boolean;
  backup?: boolean;
  dryRun?: boolean;
}

/** Previews, asks, restores and follows, as the flags say. */
export async function runRestore(
  command: Command,
  { api, org }: OrgConnection,
  original: string,
  backupId: string,
  flags: RestoreFlags,
): Promise<void> {
  const patience = await patienceOf(command);
  const { as: copy, hostname, region, backupVersion: useBackupVersion, backup } = flags;
  const name = copy ?? original;
  const spec = { region, endpoint: { hostname } };
  const send = (previewing: Previewing): ReturnType<typeof api.backups.restore.mutate> =>
    copy === undefined
      ? api.backups.restore.mutate({ org, name, backupId, useBackupVersion, backup, ...previewing })
      : api.backups.restoreAsNew.mutate({ org, id: backupId, name, spec, ...previewing });

  const { describeRestorePreview } = await import("@airfield/domain");
  function describe({ preview }: { preview: RestorePreview | null }): string {
    const saved = backup === false ? "is lost" : "is backed up first";
    const version = useBackupVersion ? " It is taken to the backup's Kubernetes version." : "";
    const change =
      copy === undefined
        ? `Backup ${backupId} replaces everything in cluster ${name}. What it holds now ${saved}.${version}`
        : `Backup ${backupId} becomes a new cluster, ${name}.`;
    const sections = preview === null ? [] : describeRestorePreview(preview);
    return [change, ...sections.flatMap(({ heading, lines }) => [heading, ...lines.map((line) => `  ${line}`)])].join(
      "\n",
    );
  }
  const answer = await sendPreviewed(command, send, describe);
  if (flags.dryRun) return print(command, answer, () => withDigestHint(`Dry run: ${describe(answer)}`, answer));
  const { preview: _, previewDigest: __, ...begun } = answer;
  progress(`Restoring backup ${backupId} into cluster ${name}.`);

  async function read(): Promise<ClusterView> {
    const now = await api.clusters.get.query({ org, name });
    if (now.status.phase === "Deleting") throw new Error(`Cluster ${name} is being deleted.`);
    return now;
  }
  const cluster = await followTransfer<ClusterView>(begun, read, ({ status }) => status.transfer, patience);
  await printCluster(command, cluster);
  const undoable = patience ? cluster.status.transfer?.undoBackupId : copy === undefined && backup !== false;
  if (undoable) progress(`Undo it with: airfield backup undo-restore ${name} --org ${org}`);
  if (copy !== undefined)
    progress(`Its CAs are new, so connect with: airfield cluster kubeconfig ${name} --org ${org} > ${name}.kubeconfig`);
}

async function restore(cluster: string, id: string, flags: RestoreFlags, command: Command): Promise<void> {
  const stray = flags.as === undefined && (["hostname", "region"] as const).find((flag) => flags[flag] !== undefined);
  if (stray) throw new RefusedInput(`--${stray}: It only goes with --as.`);
  const connection = await connectToOrg(command);
  if (flags.as !== undefined) {
    const { clusterName } = await connection.api.backups.get.query({ org: connection.org, id });
    if (clusterName !== cluster)
      throw new RefusedInput(`Backup ${id} is of cluster ${clusterName}, not of ${cluster}.`);
  }
  await runRestore(command, connection, cluster, id, flags);
}

async function cancel(name: string, { giveUpWrites }: { giveUpWrites?: true }, command: Command): Promise<void> {
  const patience = await patienceOf(command);
  const { api, org } = await connectToOrg(command);
  const cluster = await pollWhile(
    await api.backups.cancelRestore.mutate({ org, name, giveUpWrites }),
    () => api.clusters.get.query({ org, name }),
    patience,
    ({ status }) => (status.transfer?.finishedAt === null ? "the restore has not ended yet." : undefined),
  );
  await printCluster(command, cluster);
}

export function withRestoreFlags(command: Command): Command {
  return withPreview(withWait(command, "the cluster runs on the backup's data"));
}

export function addRestore(parent: Command): void {
  const command = leaf(parent, "restore <cluster> <backup-id>", "Restore a backup in place, or as a new cluster", [
    `airfield backup restore shop ${exampleBackupId} --dry-run`,
    `airfield backup restore shop ${exampleBackupId} --wait`,
    `airfield backup restore shop ${exampleBackupId} --as shop-copy --wait`,
  ])
    .option("--as <name>", "make a new cluster of this name, and leave the original alone")
    .option("--hostname <name>", "the new cluster's hostname")
    .option("--region <name>", "the new cluster's region (default: the original's)")
    .addOption(
      new Option("--backup-version", "also take the cluster to the backup's Kubernetes version").conflicts("as"),
    )
    .addOption(new Option("--no-backup", "do not back up what is replaced (admins only)").conflicts("as"));
  withRestoreFlags(command).action(restore);

  const cancelling = leaf(parent, "cancel-restore <cluster>", "Cancel a restore that has not switched yet", [
    "airfield backup cancel-restore shop --wait",
  ]);
  withWait(withGiveUpWrites(cancelling), "the restore has ended").action(cancel);
}
