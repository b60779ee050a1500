import type { Command } from "commander";
import { awaitRemoval } from "../clusters/waiting.ts";
import { connectToOrg, leaf, patienceOf, progress, RefusedInput, relativeTime } from "../frame/index.ts";
import { type RestoreFlags, runRestore, withRestoreFlags } from "./restore.ts";

async function undoRestore(name: string, flags: RestoreFlags, command: Command): Promise<void> {
  const connection = await connectToOrg(command);
  const { api, org } = connection;
  const { spec, status } = await api.clusters.get.query({ org, name });
  if (status.transfer?.finishedAt === null) {
    throw new Error(`A restore or move of ${name} is under way. Wait for it to end, or cancel it.`);
  }
  const id = status.transfer?.phase === "succeeded" && status.transfer.undoBackupId;
  if (!id)
    throw new Error(`Cluster ${name} has no restore to undo. See \`airfield backup list ${name} --org ${org}\`.`);
  const { version } = await api.backups.get.query({ org, id });
  const { restoreVersionFault } = await import("@airfield/domain");
  // An upgrade since the restore stays, unless the data cannot run on it.
  const backupVersion = version !== null && restoreVersionFault(version, spec.version) !== undefined;
  await runRestore(command, connection, name, id, { ...flags, backupVersion });
}

async function undelete(name: string, flags: RestoreFlags, command: Command): Promise<void> {
  const patience = await patienceOf(command);
  const connection = await connectToOrg(command);
  const { api, org } = connection;
  // An earlier cluster of that name may have left backups too.
  const deleting = await api.clusters.list.query({ org, search: name, phase: "Deleting" });
  const going = deleting.items.find((cluster) => cluster.name === name);
  if (going && !patience) throw new Error(`Cluster ${name} is still being deleted. Add --wait, or try again later.`);
  if (going) await awaitRemoval(connection, going, patience);
  const { items } = await api.backups.list.query({ org, cluster: name, ofDeletedClusters: true });
  const backup = items.find(({ state }) => state === "completed");
  if (backup === undefined) throw new Error(`No deleted cluster named ${name} has a backup.`);
  const { id, kind, createdAt, clusterDeletedAt } = backup;
  const deleted = `Cluster ${name} was deleted ${relativeTime(clusterDeletedAt)}.`;
  progress(`${deleted} Its last backup is ${id}, taken ${relativeTime(createdAt)}.`);
  if (kind !== "deletion") progress("It has no final backup, so what was written after that does not come back.");
  const { failureOf } = await import("@airfield/client");
  await runRestore(command, connection, name, id, { ...flags, as: flags.as ?? name }).catch((error: unknown) => {
    const taken = flags.as === undefined && failureOf(error)?.issues.some(({ field }) => field === "name");
    throw taken
      ? new RefusedInput(`Another cluster is named ${name} now. Give this one a name with --as NAME.`)
      : error;
  });
}

export function addUndo(backups: Command, clusters: Command): void {
  const undoing = leaf(backups, "undo-restore <cluster>", "Bring back what the last restore replaced", [
    "airfield backup undo-restore shop --wait",
  ]);
  withRestoreFlags(undoing).action(undoRestore);

  const undeleting = leaf(clusters, "undelete <name>", "Bring a deleted cluster back as a new one", [
    "airfield cluster undelete shop --wait",
    "airfield cluster undelete shop --as shop-again",
  ]).option("--as <name>", "another name, if the old one is taken");
  withRestoreFlags(undeleting).action(undelete);
}
