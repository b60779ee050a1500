import { isDeepStrictEqual } from "node:util";
import type { Change, ClusterView, PlatformEvent } from "@airfield/domain";
import type { Call } from "../call.ts";
import { type ClusterRef, findCluster } from "../clusters/find.ts";
import { viewOf } from "../clusters/view.ts";
import { authorize, requireOperator } from "../identity/index.ts";
import { parseSequence } from "./events.ts";

export type ClusterUpdate = { type: "cluster"; cluster: ClusterView } | { type: "removed"; id: string };

export type OrganizationUpdate =
  | ClusterUpdate
  /** Comes first, and again after any break: whatever the reader holds may be stale. */
  | { type: "resync" }
  | { type: "event"; event: PlatformEvent }
  | { type: "changed"; kind: string; id: string | null };

const eventBatch = 200;

/** The cluster as it is, then again at each change, until it is gone. */
export async function* watchCluster(call: Call, ref: ClusterRef, signal: AbortSignal): AsyncGenerator<ClusterUpdate> {
  const { id } = await findCluster(call, ref, "viewer");
  let last: ClusterView | undefined;
  for await (const _ of call.changes.subscribe((change) => change.id === id, signal)) {
    const cluster = await call.store.clusters.find(id);
    if (cluster === undefined) return yield { type: "removed", id };
    const view = viewOf(cluster);
    if (!isDeepStrictEqual(view, last)) yield { type: "cluster", cluster: view };
    last = view;
  }
}

async function* clusterUpdates(call: Call, changes: Change[]): AsyncGenerator<ClusterUpdate> {
  const ids = changes.flatMap(({ kind, id }) => (kind === "Cluster" && id !== null ? [id] : []));
  if (ids.length === 0) return;
  const clusters = await call.store.clusters.list({ ids }, ids.length);
  for (const id of ids) {
    const cluster = clusters.find((candidate) => candidate.id === id);
    yield cluster ? { type: "cluster", cluster: viewOf(cluster) } : { type: "removed", id };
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
  for await (const changes of call.changes.subscribe((change) => change.organizationId === organizationId, signal)) {
    for (const { kind, id } of changes) {
      if (kind === "resync") yield { position: past, update: { type: "resync" } };
      else if (kind !== "Cluster" && kind !== "Event") yield { position: past, update: { type: "changed", kind, id } };
    }
    for await (const update of clusterUpdates(call, changes)) yield { position: past, update };
    let more = changes.some(({ kind }) => kind === "Event" || kind === "resync");
    while (more) {
      const events = await call.store.events.list({ organizationId, order: "asc", past, limit: eventBatch });
      for (const event of events) yield { position: event.sequence, update: { type: "event", event } };
      past = events.at(-1)?.sequence ?? past;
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
