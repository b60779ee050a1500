import type { ClusterView } from "@airfield/domain";
import type { Command } from "commander";
import { confirm, connectToOrg, leaf, patienceOf, withWait, withYes } from "../frame/index.ts";
import { printCluster } from "./describe.ts";
import { awaitCluster } from "./waiting.ts";

async function endGrace(name: string, hostname: string, _flags: object, command: Command): Promise<void> {
  const patience = await patienceOf(command);
  const connection = await connectToOrg(command);
  await confirm(command, `Kubeconfigs that still use ${hostname} will stop working. Go on?`);
  const cluster = await connection.api.clusters.endHostnameGrace.mutate({ org: connection.org, name, hostname });
  const { canonicalName } = await import("@airfield/domain");
  const isRetired = ({ status }: ClusterView): boolean =>
    status.formerHostnames.every((former) => former.hostname !== canonicalName(hostname));
  await printCluster(command, await awaitCluster(connection, cluster, patience, isRetired));
}

export function addEndGrace(parent: Command): void {
  const command = leaf(parent, "end-grace <name> <hostname>", "Stop serving a former hostname now", [
    "airfield cluster end-grace shop old.example.test --wait",
  ]);
  withYes(withWait(command, "the name is no longer served")).action(endGrace);
}
