import type { BackupView } from "@airfield/domain";
import type { Command } from "commander";
import {
  type Columns,
  confirm,
  connectToOrg,
  details,
  fetchPages,
  leaf,
  patienceOf,
  print,
  printList,
  relativeTime,
  withPaging,
  withWait,
  withYes,
} from "../frame/index.ts";
import { pollWhile } from "../upgrades/poll.ts";

async function backupColumns(): Promise<Columns<BackupView>> {
  const { formatBytes } = await import("@airfield/domain");
  return {
    Id: ({ id }) => id,
    Cluster: ({ clusterName }) => clusterName,
    Kind: ({ kind }) => kind,
    State: ({ state }) => state,
    Version: ({ version }) => version,
    Objects: ({ objects }) => objects,
    Size: ({ fileBytes }) => (fileBytes === null ? null : formatBytes(fileBytes)),
    Created: ({ createdAt }) => relativeTime(createdAt),
    Expires: ({ expiresAt }) => relativeTime(expiresAt),
  };
}

async function printBackup(command: Command, backup: BackupView): Promise<void> {
  const cells = Object.entries(await backupColumns()).map(([label, cell]) => [label, cell(backup) ?? undefined]);
  const more = { By: backup.createdBy, "SHA-256": backup.sha256 ?? undefined, Problem: backup.message || undefined };
  await print(command, backup, () => details({ ...Object.fromEntries(cells), ...more }));
}

async function create(name: string, _flags: object, command: Command): Promise<void> {
  const patience = await patienceOf(command);
  const { api, org } = await connectToOrg(command);
  const requested = await api.backups.create.mutate({ org, name });
  const backup = await pollWhile(
    requested,
    () => api.backups.get.query({ org, id: requested.id }),
    patience,
    ({ id, state, message }) =>
      state === "pending" || state === "running" ? `backup ${id} is ${state}. ${message}` : undefined,
  );
  if (backup.state === "failed") throw new Error(`Backup ${backup.id} failed. ${backup.message}`);
  await printBackup(command, backup);
}

async function list(cluster: string | undefined, { deleted }: { deleted?: boolean }, command: Command): Promise<void> {
  const { api, org } = await connectToOrg(command);
  const filter = { org, cluster, ofDeletedClusters: deleted };
  const backups = await fetchPages(command, (page) => api.backups.list.query({ ...filter, ...page }));
  const whenEmpty = `There are no backups. Make one with \`airfield backup create ${cluster ?? "CLUSTER"} --org ${org}\`.`;
  await printList(command, backups, await backupColumns(), whenEmpty);
}

async function get(id: string, _flags: object, command: Command): Promise<void> {
  const { api, org } = await connectToOrg(command);
  await printBackup(command, await api.backups.get.query({ org, id }));
}

async function quota(_flags: object, command: Command): Promise<void> {
  const [{ api, org }, { describeFileShare }] = await Promise.all([connectToOrg(command), import("@airfield/domain")]);
  const used = await api.backups.quota.query({ org });
  await print(command, used, () => `Backups take ${describeFileShare(used.bytes, used.limitBytes)}.`);
}

async function remove(id: string, _flags: object, command: Command): Promise<void> {
  const { api, org } = await connectToOrg(command);
  await confirm(command, `Delete backup ${id} for good?`);
  await print(command, await api.backups.delete.mutate({ org, id }), () => `Backup ${id} was deleted.`);
}

export const exampleBackupId = "b4n7q2x9c1v5m8k3t6wd";

export function addBackups(parent: Command): void {
  const creating = leaf(parent, "create <cluster>", "Back up a cluster's objects and keys", [
    "airfield backup create shop --wait",
  ]);
  withWait(creating, "the backup is complete").action(create);

  const listing = leaf(parent, "list [cluster]", "List a cluster's backups, or the organisation's", [
    "airfield backup list shop",
    "airfield backup list --deleted",
  ]).option("--deleted", "only those of deleted clusters");
  withPaging(listing).action(list);

  leaf(parent, "quota", "Show the size of the organisation's backups, and their quota", [
    "airfield backup quota",
  ]).action(quota);
  leaf(parent, "get <backup-id>", "Show a backup", [`airfield backup get ${exampleBackupId}`]).action(get);
  withYes(leaf(parent, "delete <backup-id>", "Delete a backup", [`airfield backup delete ${exampleBackupId}`])).action(
    remove,
  );
}
