import type { Command } from "commander";
import { confirm, connectToOrg, leaf, patienceOf, print, withWait, withYes } from "../frame/index.ts";
import { awaitRemoval } from "./waiting.ts";

async function remove(name: string, _flags: object, command: Command): Promise<void> {
  const patience = await patienceOf(command);
  const connection = await connectToOrg(command);
  const { api, org } = connection;
  const { backupsKeptAfterDeletion: kept } = await api.platform.info.query();
  const backups = kept === "0s" ? "Its backups go too." : `Its backups stay for ${kept}.`;
  await confirm(command, `Delete cluster ${name} of ${org}, and everything in it? ${backups}`);
  const cluster = await api.clusters.delete.mutate({ org, name });
  await awaitRemoval(connection, cluster, patience);
  await print(command, cluster, () => `Cluster ${name} ${patience ? "was" : "is being"} deleted.`);
}

export function addDelete(parent: Command): void {
  const command = leaf(parent, "delete <name>", "Delete a cluster and its data", [
    "airfield cluster delete shop --wait",
    "airfield cluster delete shop --yes",
  ]);
  withYes(withWait(command, "nothing of it is left")).action(remove);
}
