import type { ClusterView } from "@airfield/domain";
import { countWake, putToSleep, wakeUp } from "@airfield/reconciler/changes";
import type { Call } from "../call.ts";
import { type ClusterRef, changeCluster } from "../clusters/find.ts";

function nodeWarning(count: number, wakeOnConnect: boolean): string {
  const nodes = count === 1 ? "a node" : `${count} nodes`;
  return wakeOnConnect
    ? `It has ${nodes} and wakes on connect, so a kubelet that still runs will wake it again.`
    : `It has ${nodes}. Pods keep running, but nothing is scheduled or repaired until it wakes.`;
}

export async function sleepCluster(call: Call, ref: ClusterRef): Promise<ClusterView & { warnings: string[] }> {
  const warnings: string[] = [];
  const view = await changeCluster(call, ref, { role: "member", intent: "sleep" }, async (tx, cluster) => {
    if (cluster.asleepSince !== null) return "unchanged";
    const nodes = await tx.nodes.ofCluster(cluster.id);
    if (nodes.length > 0) warnings.push(nodeWarning(nodes.length, cluster.spec.sleep.wakeOnConnect));
    await putToSleep(tx, cluster, { actor: call.actor, cause: "request" });
    return "changed";
  });
  return { ...view, warnings };
}

export function wakeCluster(call: Call, ref: ClusterRef): Promise<ClusterView> {
  return changeCluster(call, ref, { role: "member", intent: "wake" }, async (tx, cluster) => {
    if (cluster.asleepSince === null) return "unchanged";
    await countWake(tx, cluster, "request", call.settings.AIRFIELD_WAKES_PER_HOUR);
    await wakeUp(tx, cluster, { actor: call.actor, cause: "request" });
    return "changed";
  });
}
