import type { ClusterRecord } from "@airfield/db";
import type { ClusterView, PlatformEvent } from "@airfield/domain";
import type { Call } from "../call.ts";
import { type ClusterRef, findCluster } from "../clusters/find.ts";
import { changesOf } from "../clusters/staleness.ts";
import { viewAsRead } from "../clusters/view.ts";
import { authorize, requireOperator } from "../identity/index.ts";
import { parseSequence } from "./events.ts";
import { sharedRead } from "./shared-reads.ts";

export type ClusterUpdate = { type: "cluster"; cluster: ClusterView } | { type: "removed"; id: string };

export type OrganizationUpdate =
  | ClusterUpdate
  /** Comes first, and again after any break: whatever the reader holds may be stale. */
  | { type: "resync" }
  | { type: "event"; event: PlatformEvent }
  | { type: "changed"; kind: string; id: string | null };

const eventBatch = 200;

const readCluster = sharedRead(async (store, { id, stale }: { id: string; stale: boolean }) => {
  const cluster = await store.clusters.find(id);
  const update = updateOf(id, cluster, stale);
  return { update, text: JSON.stringify(update) };
});

const readClusters = sharedRead(async (store, { ids, stale }: { ids: string[]; stale: boolean }) => {
  const found = new Map((await store.clusters.list({ ids }, ids.length)).map((cluster) => [cluster.id, cluster]));
  return ids.map((id) => updateOf(id, found.get(id), stale));
});

const readEvents = sharedRead(async (store, from: { organizationId: string; past: number }) => {
  const events = await store.events.list({ ...from, order: "asc", limit: eventBatch });
  return events.map((event) => ({ position: event.sequence, update: { type: "event", event } as const }));
});

function updateOf(id: string, cluster: ClusterRecord | undefined, stale: boolean): ClusterUpdate {
  return cluster ? { type: "cluster", cluster: viewAsRead(cluster, stale) } : { type: "removed", id };
}

/** The cluster as it is, then again at each change, until it is gone. */
export async function* watchCluster(call: Call, ref: ClusterRef, signal: AbortSignal): AsyncGenerator<ClusterUpdate> {
  const { id } = await findCluster(call, ref, "viewer");
  let last: string | undefined;
  for await (const { stale } of changesOf(call, (change) => change.id === id, signal)) {
    const { update, text } = await readCluster(call.store, { id, stale });
    if (text !== last) yield update;
    if (update.type === "removed") return;
    last = text;
  }
}

/** Every change in an organisation. Given the last `position` as `lastEventId`, it resumes with no event missed. */
export async function* watchOrganization(
  call: Call,
  { org, lastEventId }: { org: string; lastEventId?: string | null },
  signal: AbortSignal,
): AsyncGenerator<{ position: number; update: OrganizationUpdate }> {
  const organizationId = (await authorize(call, org, "viewer")).organization.id;
  let past = lastEventId ? parseSequence(lastEventId) : await call.store.events.lastSequence(organizationId);
  for await (const { changes, stale } of changesOf(
    call,
    (change) => change.organizationId === organizationId,
    signal,
  )) {
    for (const { kind, id } of changes) {
      if (kind === "resync") yield { position: past, update: { type: "resync" } };
      else if (kind !== "Cluster" && kind !== "Event") yield { position: past, update: { type: "changed", kind, id } };
    }
    const ids = changes.flatMap(({ kind, id }) => (kind === "Cluster" && id !== null ? [id] : []));
    for (const update of ids.length > 0 ? await readClusters(call.store, { ids, stale }) : [])
      yield { position: past, update };
    let more = changes.some(({ kind }) => kind === "Event" || kind === "resync");
    while (more) {
      const events = await readEvents(call.store, { organizationId, past });
      yield* events;
      past = events.at(-1)?.position ?? past;
      more = events.length === eventBatch;
    }
  }
}

/** The kinds of rows that changed anywhere, so that the admin console knows what to read again. */
export async function* watchPlatform(call: Call, signal: AbortSignal): AsyncGenerator<{ kinds: string[] }> {
  requireOperator(call);
  for await (const changes of call.changes.subscribe(() => true, signal)) {
    yield { kinds: [...new Set(changes.map(({ kind }) => kind))] };
  }
}
