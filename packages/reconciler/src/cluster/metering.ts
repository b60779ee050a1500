import type { Repositories } from "@airfield/db";
import type { ClusterContext } from "./context.ts";

/** For a pass that found the cluster Ready: the replicas it ran with are in effect, so they are what is metered. */
export async function meterReadyCluster(tx: Repositories, { cluster, spec }: ClusterContext): Promise<void> {
  const { started } = await tx.meters.run(cluster, spec.replicas);
  if (started && cluster.firstReadyAt !== null) {
    await tx.events.appendForCluster(cluster, "cluster.resumed", "The control plane is serving again.");
  }
}
