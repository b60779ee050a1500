import type { JsonObject } from "@airfield/domain";
import { refOf, type TenantApi, type WatchEvent } from "@airfield/k8s";
import { atMostEvery, type Watch } from "../../engine/controller.ts";
import type { ReconcilerServices } from "../../ports.ts";
import { bootstrapOf, fromKubelets, requestKind } from "../../tenant/enrolment.ts";
import { syncNodes } from "../../tenant/observe-nodes.ts";
import { openTenant } from "../../tenant/open.ts";
import { factsOf, nodeKind } from "../../tenant/read-nodes.ts";

const reconnectMs = 2000;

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

/** Keeps the stored copy of a cluster's nodes current, through restarts and new keys. */
export function watchNodes(services: ReconcilerServices, clusterId: string, ended: AbortSignal): Watch {
  const mayConnect = atMostEvery(reconnectMs);
  let tenant: TenantApi | undefined;
  let stale = true;
  const onChange = (): void => {
    stale = true;
  };
  function hangUp(connection = tenant): void {
    if (connection === tenant) tenant = undefined;
    void connection?.close();
  }
  ended.addEventListener("abort", () => hangUp());

  async function connect(): Promise<void> {
    const connection = await openTenant(services, { id: clusterId });
    const onEnd = (): void => hangUp(connection);
    if (ended.aborted) return onEnd();
    tenant = connection;
    const [nodes, requests] = await Promise.all([tenant.watch(nodeKind), tenant.watch(requestKind, fromKubelets)]);
    noticeChanges(nodes, factsOf, onChange).then(onEnd, onEnd);
    noticeChanges(requests, (request) => bootstrapOf(request)?.at, onChange).then(onEnd, onEnd);
    onChange();
  }

  return {
    async check() {
      try {
        if (tenant === undefined && mayConnect(services.clock.now())) await connect();
        if (tenant === undefined || !stale) return;
        stale = false;
        await syncNodes(services, clusterId, tenant);
      } catch (error) {
        services.log.debug({ error, clusterId }, "could not follow a cluster's nodes");
        hangUp();
      }
    },
  };
}
