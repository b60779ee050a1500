import type { ClusterView } from "@airfield/domain";
import type { Command } from "commander";
import { confirm, connectToOrg, leaf, patienceOf, withWait, withYes } from "../frame/index.ts";
import { printCluster } from "./describe.ts";
import { awaitCluster } from "./waiting.ts";

async function endGrace(
  name: string,
  hostname: string,
  { force }: { force?: boolean },
  command: Command,
): Promise<void> {
  const patience = await patienceOf(command);
  const connection = await connectToOrg(command);
  await confirm(
    command,
    `Kubeconfigs${force ? " and nodes" : ""} that still use ${hostname} will stop working. Go on?`,
  );
  const cluster = await connection.api.clusters.endHostnameGrace.mutate({ org: connection.org, name, hostname, force });
  const { canonicalName } = await import("@airfield/domain");
  const isRetired = ({ status }: ClusterView): boolean =>
    status.formerHostnames.every((former) => former.hostname !== canonicalName(hostname));
  await printCluster(command, await awaitCluster(connection, cluster, patience, isRetired));
}

export function addEndGrace(parent: Command): void {
  const command = leaf(parent, "end-grace <name> <hostname>", "Stop serving a former hostname now", [
    "airfield cluster end-grace shop old.example.test --wait",
  ]).option("--force", "also if nodes still use it, which cuts them off");
  withYes(withWait(command, "the name is no longer served")).action(endGrace);
}
