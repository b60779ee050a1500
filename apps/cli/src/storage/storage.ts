import type { Command } from "commander";
import { connectToOrg, details, leaf, print } from "../frame/index.ts";

export function addStorageCommand(cluster: Command): void {
  leaf(cluster, "storage <name>", "Show what a cluster stores, and its quota", [
    "airfield cluster storage shop",
  ]).action(async (name: string, _flags: object, command: Command) => {
    const [{ api, org }, { describeShare }] = await Promise.all([connectToOrg(command), import("@airfield/domain")]);
    const storage = await api.clusters.storage.query({ org, name });
    const { clusterBytes, historyBytes, planBytes } = storage.limits;
    const figures = details({
      State: storage.state,
      Objects: describeShare(storage.bytes, clusterBytes),
      "Replaced versions": describeShare(storage.historyBytes, historyBytes),
      Organisation: planBytes === null ? undefined : describeShare(storage.organizationBytes, planBytes),
    });
    await print(command, storage, () => `${figures}\n\n${storage.message}`);
  });
}
