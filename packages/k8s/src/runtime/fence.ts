import { AirfieldError, StaleEpochError } from "@airfield/domain";
import type { V1Namespace } from "@kubernetes/client-node";
import { satisfies } from "../drift.ts";
import { hasStatus } from "./management/failures.ts";
import type { ManagementCluster } from "./management/management-cluster.ts";
import { keys, namespaceOf } from "./names.ts";
import { namespaceLabels } from "./objects/manifest.ts";
import { isTerminating } from "./site.ts";

const tries = 4;
const rememberedRemovals = 10_000;

export const beingRebuilt =
  "Its namespace on the management cluster was deleted. It is rebuilt once that has finished.";

/**
 * Keeps the newest epoch on a cluster's namespace, by compare-and-swap. Kubernetes checks no epoch on the writes that
 * follow, so one from a worker that was paused in mid-call can still arrive. It then shows as drift.
 */
export class Fence {
  /** A removed namespace leaves no mark. Across restarts, the platform's tombstones take over. */
  private readonly removed = new Set<string>();
  private readonly management: ManagementCluster;

  constructor(management: ManagementCluster) {
    this.management = management;
  }

  noteRemoved(clusterId: string): void {
    this.removed.add(clusterId);
    const [oldest] = this.removed;
    if (oldest !== undefined && this.removed.size > rememberedRemovals) this.removed.delete(oldest);
  }

  /** Before building anything. Makes the namespace if there is none. */
  async toBuild(clusterId: string, epoch: number, annotations: Record<string, string> = {}): Promise<V1Namespace> {
    return this.swap(clusterId, epoch, async (namespace) => {
      if (this.removed.has(clusterId) || namespace?.metadata?.annotations?.[keys.removed]) {
        throw new StaleEpochError(`Cluster ${clusterId} has been removed.`);
      }
      return namespace && isTerminating(namespace) ? namespace : this.write(clusterId, namespace, epoch, annotations);
    });
  }

  /** Before taking anything down. Undefined when there is no namespace. */
  toDismantle(
    clusterId: string,
    epoch: number,
    annotations: Record<string, string> = {},
  ): Promise<V1Namespace | undefined> {
    return this.swap(
      clusterId,
      epoch,
      async (namespace) => namespace && this.write(clusterId, namespace, epoch, annotations),
    );
  }

  private async swap<Result>(
    clusterId: string,
    epoch: number,
    change: (namespace: V1Namespace | undefined) => Promise<Result>,
  ): Promise<Result> {
    for (let attempt = 0; attempt < tries; attempt += 1) {
      const namespace = await this.management.readNamespace(namespaceOf(clusterId));
      const newest = Number(namespace?.metadata?.annotations?.[keys.epoch] ?? 0);
      if (epoch < newest) throw new StaleEpochError(`Epoch ${epoch} of cluster ${clusterId} is older than ${newest}.`);
      try {
        return await change(namespace);
      } catch (error) {
        if (!hasStatus(error, 409)) throw error;
      }
    }
    throw new AirfieldError("unavailable", "Something else keeps changing its namespace on the management cluster.");
  }

  private async write(
    clusterId: string,
    namespace: V1Namespace | undefined,
    epoch: number,
    changes: Record<string, string>,
  ): Promise<V1Namespace> {
    const { uid, resourceVersion, annotations: present = {} } = namespace?.metadata ?? {};
    const kept = Object.entries(present).filter(([key]) => key === keys.record || key === keys.removed);
    const annotations = { ...Object.fromEntries(kept), [keys.epoch]: String(epoch), ...changes };
    const labels = namespaceLabels(clusterId);
    if (namespace && satisfies(namespace.metadata, { labels, annotations })) return namespace;
    const metadata = { name: namespaceOf(clusterId), labels, annotations, uid, resourceVersion };
    return this.management.apply({ kind: "Namespace", metadata });
  }
}
