import { setTimeout as sleep } from "node:timers/promises";
import type { JsonObject } from "@airfield/domain";
import { refOf, type TenantApi, type WatchEvent } from "@airfield/k8s";
import type { ReconcilerServices } from "../../ports.ts";
import { bootstrapOf, fromKubelets, requestKind } from "../../tenant/enrolment.ts";
import { syncNodes } from "../../tenant/observe-nodes.ts";
import { openTenant } from "../../tenant/open.ts";
import { factsOf, nodeKind } from "../../tenant/read-nodes.ts";

const syncPauseMs = 500;
const retryPauseMs = 2000;

/** Calls back when an object's `essence` changes, which a heartbeat does not do. */
async function noticeChanges(
  events: AsyncIterable<WatchEvent>,
  essence: (object: JsonObject) => unknown,
  onChange: () => void,
): Promise<void> {
  const seen = new Map<string, string>();
  for await (const { type, object } of events) {
    const { name } = refOf(object);
    const text = JSON.stringify(essence(object));
    if (type === "DELETED" || seen.get(name) !== text) onChange();
    if (type === "DELETED") seen.delete(name);
    else seen.set(name, text);
  }
}

async function syncWhileWatching(services: ReconcilerServices, clusterId: string, tenant: TenantApi): Promise<void> {
  const [nodes, requests] = await Promise.all([tenant.watch(nodeKind), tenant.watch(requestKind, fromKubelets)]);
  let stale = true;
  let watching = true;
  const onChange = (): void => {
    stale = true;
  };
  const onEnd = (): void => {
    watching = false;
  };
  noticeChanges(nodes, factsOf, onChange).then(onEnd, onEnd);
  noticeChanges(requests, (request) => bootstrapOf(request)?.at, onChange).then(onEnd, onEnd);
  while (watching) {
    if (stale) {
      stale = false;
      await syncNodes(services, clusterId, tenant);
    }
    await sleep(syncPauseMs);
  }
}

/** Keeps the stored copy of a cluster's nodes current, through restarts and new keys, until `signal` ends it. */
export async function followNodes(services: ReconcilerServices, clusterId: string, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    let tenant: TenantApi | undefined;
    const hangUp = (): void => void tenant?.close();
    signal.addEventListener("abort", hangUp);
    try {
      tenant = await openTenant(services, { id: clusterId });
      if (!signal.aborted) await syncWhileWatching(services, clusterId, tenant);
    } catch (error) {
      services.log.debug({ error, clusterId }, "could not follow a cluster's nodes");
    }
    signal.removeEventListener("abort", hangUp);
    hangUp();
    // Rejects when stopped, which the loop's condition then sees.
    await sleep(retryPauseMs, undefined, { signal }).catch(() => undefined);
  }
}
