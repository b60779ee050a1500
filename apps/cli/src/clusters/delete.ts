import type { Command } from "commander";
import { confirm, connectToOrg, leaf, patienceOf, print, progress, withWait, withYes } from "../frame/index.ts";
import { awaitRemoval } from "./waiting.ts";

async function remove(name: string, { backup }: { backup: boolean }, command: Command): Promise<void> {
  const patience = await patienceOf(command);
  const connection = await connectToOrg(command);
  const { api, org } = connection;
  const { backupsKeptAfterDeletion: kept } = await api.platform.info.query();
  const stay = backup ? "It is backed up first, and its backups stay" : "It gets no final backup. Earlier ones stay";
  const backups = kept === "0s" ? "Its backups go too." : `${stay} for ${kept}.`;
  await confirm(command, `Delete cluster ${name} of ${org}, and everything in it? ${backups}`);
  const cluster = await api.clusters.delete.mutate({ org, name, backup });
  await awaitRemoval(connection, cluster, patience);
  await print(command, cluster, () => `Cluster ${name} ${patience ? "was" : "is being"} deleted.`);
  if (!backup || kept === "0s") return;
  const final = patience && (await api.backups.list.query({ org, kind: "deletion", ofDeletedClusters: true })).items;
  if (final && !final.some(({ clusterId, state }) => clusterId === cluster.id && state === "completed"))
    progress(`It got no final backup. \`airfield event list --org ${org}\` says why.`);
  else progress(`Undo it with: airfield cluster undelete ${name} --org ${org} --wait`);
}

export function addDelete(parent: Command): void {
  const command = leaf(parent, "delete <name>", "Delete a cluster and its data", [
    "airfield cluster delete shop --wait",
    "airfield cluster delete shop --yes",
  ]).option("--no-backup", "take no final backup (admins only)");
  withYes(withWait(command, "nothing of it is left")).action(remove);
}
