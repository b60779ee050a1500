import type { ClusterView } from "@airfield/domain";
import type { Command } from "commander";
import { connectToOrg, leaf, patienceOf, warn, withWait } from "../frame/index.ts";
import { printCluster } from "./describe.ts";
import { awaitCluster } from "./waiting.ts";

/** A schedule, a connection or a colleague can reverse the change while the command waits. */
function stays(wanted: "asleep" | "awake"): (cluster: ClusterView) => boolean {
  return ({ name, status: { sleep } }) => {
    if (sleep.state === wanted) return true;
    const [other, verb] = wanted === "asleep" ? ["awake", "woken"] : ["asleep", "put to sleep"];
    if (sleep.state === other) throw new Error(`Cluster ${name} was ${verb} again meanwhile (cause: ${sleep.cause}).`);
    return false;
  };
}

async function sleep(name: string, _flags: object, command: Command): Promise<void> {
  const patience = await patienceOf(command);
  const connection = await connectToOrg(command);
  const { warnings, ...changed } = await connection.api.clusters.sleep.mutate({ org: connection.org, name });
  warn(...warnings);
  await printCluster(command, { ...(await awaitCluster(connection, changed, patience, stays("asleep"))), warnings });
}

async function wake(name: string, _flags: object, command: Command): Promise<void> {
  const patience = await patienceOf(command);
  const connection = await connectToOrg(command);
  const changed = await connection.api.clusters.wake.mutate({ org: connection.org, name });
  await printCluster(command, await awaitCluster(connection, changed, patience, stays("awake")));
}

export function addSleepCommands(parent: Command): void {
  const toSleep = leaf(parent, "sleep <name>", "Stop a cluster's processes, and keep its data", [
    "airfield cluster sleep shop --wait",
  ]);
  withWait(toSleep, "no process is left").action(sleep);
  const toWake = leaf(parent, "wake <name>", "Start a sleeping cluster", ["airfield cluster wake shop --wait"]);
  withWait(toWake, "the cluster is Ready").action(wake);
}
