import type { OrphanRecord, Repositories } from "@airfield/db";
import {
  conflict,
  describeCause,
  describeRegionCause,
  type JsonObject,
  mapPage,
  notFound,
  type OrphanState,
  type OrphanView,
  orphanView,
  type Page,
  type PageInput,
  parseTimeCursor,
  stopsCleanup,
  timeCursor,
  toPage,
  toView,
} from "@airfield/domain";
import { orphanAction } from "../audit-actions.ts";
import type { Call } from "../call.ts";
import { requireOperator } from "../identity/index.ts";
import type { RegionRef } from "../regions/read.ts";
import { findPlace, findPlaceFilter, type PlaceRef } from "./place.ts";
import type { DatastoreRef } from "./read.ts";

function waitingFor({ state, datastore, region, lastFailure }: OrphanRecord): string | null {
  if (state !== "open") return null;
  if (region?.health.cause) return describeRegionCause(region.name, region.health.cause);
  const cause = datastore?.health.cause;
  return cause && stopsCleanup(cause) ? describeCause(datastore.name, cause) : lastFailure;
}

export function orphanViewOf(orphan: OrphanRecord): OrphanView {
  const { organizationName: org, sealedKey } = orphan;
  return toView(orphanView, { ...orphan, org, holdsKey: sealedKey !== null, waitingFor: waitingFor(orphan) });
}

export function enqueueReaper({ jobs }: Call, orphans: readonly OrphanRecord[]): void {
  void jobs.enqueue("datastores", ...new Set(orphans.flatMap(({ datastore }) => datastore?.id ?? [])));
  void jobs.enqueue("regions", ...new Set(orphans.flatMap(({ region }) => region?.id ?? [])));
}

export async function listOrphans(
  call: Call,
  input: PageInput & Partial<DatastoreRef & RegionRef> & { state: OrphanState | "all" },
): Promise<Page<OrphanView>> {
  const { state, limit, cursor } = input;
  const filter = { ...(await findPlaceFilter(call, input)), states: state === "all" ? undefined : [state] };
  const after = parseTimeCursor(cursor);
  const rows = await call.store.orphans.list(filter, limit + 1, after && { createdAt: after.time, id: after.id });
  const page = toPage(rows, limit, ({ createdAt, id }) => timeCursor(createdAt, id));
  return mapPage(page, orphanViewOf);
}

const stateWords: Record<OrphanState, string> = {
  open: "open",
  retained: "retained",
  reaped: "reaped",
  writtenOff: "written off",
};

/** `change` says how many rows it changed; none means that the orphan is in another state. */
async function changeOrphan(
  call: Call,
  id: string,
  action: { verb: string; needs: string; details?: JsonObject },
  change: (tx: Repositories) => Promise<number>,
): Promise<OrphanView> {
  requireOperator(call);
  const after = await call.store.transaction(async (tx) => {
    const changed = await change(tx);
    const [orphan] = await tx.orphans.list({ ids: [id] });
    if (orphan === undefined) throw notFound("orphan", id);
    if (changed === 0) throw conflict(`Orphan ${id} is ${stateWords[orphan.state]}. ${action.needs}`);
    await tx.audit.record(call.actor, orphanAction(orphan, action.verb, action.details));
    return orphan;
  });
  enqueueReaper(call, [after]);
  return orphanViewOf(after);
}

export function retryOrphan(call: Call, { id }: { id: string }): Promise<OrphanView> {
  return changeOrphan(call, id, { verb: "retry", needs: "Only an open one can be retried." }, (tx) =>
    tx.orphans.wake({ ids: [id] }),
  );
}

/** Airfield stops trying, and leaves the thing where it is. */
export function writeOffOrphan(call: Call, { id, reason }: { id: string; reason: string }): Promise<OrphanView> {
  const action = { verb: "write_off", needs: "There is nothing to write off.", details: { reason } };
  return changeOrphan(call, id, action, (tx) =>
    tx.orphans.move({ ids: [id], states: ["open", "retained"] }, "writtenOff", `${call.actor.name}: ${reason}`),
  );
}

/** Destroys the key of retained data, and lets the reaper purge it. */
export function releaseOrphan(call: Call, { id, reason }: { id: string; reason: string }): Promise<OrphanView> {
  const action = { verb: "release", needs: "Only retained data can be released.", details: { reason } };
  return changeOrphan(call, id, action, (tx) => tx.orphans.move({ ids: [id], states: ["retained"] }, "open", null));
}

export async function retryOrphansOn(call: Call, ref: PlaceRef): Promise<{ count: number }> {
  const place = await findPlace(call, ref);
  const count = await call.store.transaction(async (tx) => {
    const woken = await tx.orphans.wake(place.filter);
    await tx.audit.record(call.actor, place.action("retry_orphans", { count: woken }));
    return woken;
  });
  place.enqueue();
  return { count };
}

/** Retained data is left out: its key is only given up one record at a time. */
export async function writeOffOrphansOn(call: Call, input: PlaceRef & { reason: string }): Promise<{ count: number }> {
  const { reason } = input;
  const place = await findPlace(call, input);
  return call.store.transaction(async (tx) => {
    const note = `${call.actor.name}: ${reason}`;
    const count = await tx.orphans.move({ ...place.filter, states: ["open"] }, "writtenOff", note);
    await tx.audit.record(call.actor, place.action("write_off_orphans", { reason, count }));
    return { count };
  });
}
