import type { DatastoreRecord, Store } from "@airfield/db";
import {
  DatastoreError,
  type Defragmentation,
  defaultQuotaBytes,
  describeCause,
  fullShare,
  systemActor,
} from "@airfield/domain";
import {
  clearSpaceAlarms,
  defragmentMember,
  type EtcdClient,
  type MemberSpace,
  readMemberSpace,
  readMembers,
} from "@airfield/etcd";
import { type Lease, withLease } from "../../engine/lease.ts";
import type { ReconcilerServices } from "../../ports.ts";

const restMs = 3_600_000;
/** etcd counts freed pages only at a later write, and a full store takes none. So it is tried whatever it reports. */
const fullRestMs = 600_000;
/** Lets a member catch up, and its clients come back, before the next one stops. */
const pauseMs = 1000;

/** Ends a run; the message is for the operator. */
class Halt extends Error {
  override readonly name = "Halt";
}

function roomOf({ health }: DatastoreRecord): number {
  return fullShare * (health.quotaBytes ?? defaultQuotaBytes);
}

async function readSpaces(admin: EtcdClient): Promise<MemberSpace[]> {
  const spaces = admin.identity.endpoints.map((endpoint) =>
    readMemberSpace(admin, endpoint).catch((error: unknown) => {
      if (!(error instanceof DatastoreError)) throw error;
      throw new Halt(`${describeCause(endpoint, error.cause)} No member is taken out of service while another is.`);
    }),
  );
  return Promise.all(spaces);
}

/** Asks for a run when half of a member's file is free, or when that would give a full store room again. */
export async function considerDefragmenting(services: ReconcilerServices, datastoreId: string): Promise<void> {
  const { store, datastores, settings } = services;
  const threshold = settings.AIRFIELD_DEFRAGMENT_ABOVE;
  const datastore = await store.datastores.find(datastoreId);
  if (threshold === null || datastore === undefined) return;
  const { cause } = datastore.health;
  if (cause !== null && cause.code !== "NoSpace") return;
  const room = roomOf(datastore);
  const worthwhile = ({ sizeBytes, usedBytes }: MemberSpace): boolean =>
    sizeBytes - usedBytes >= Math.max(threshold, usedBytes) || (sizeBytes >= room && usedBytes < fullShare * room);
  const outOfSpace = cause !== null;
  const promising = (await readSpaces(datastores.admin(datastore))).some(worthwhile);
  if (!promising && !outOfSpace) return;
  // A store that is out of space serves nobody, so there is nothing to disturb.
  const rest = outOfSpace ? (promising ? 0 : fullRestMs) : restMs;
  const [last] = await store.defragmentations.list(datastoreId);
  if (last && services.clock.now().getTime() - Date.parse(last.createdAt) < rest) return;
  await store.defragmentations.request(datastoreId, systemActor.name);
}

type SaveRun = (change: Parameters<Store["defragmentations"]["update"]>[1]) => Promise<Defragmentation | undefined>;

async function defragmentAll(services: ReconcilerServices, datastore: DatastoreRecord, save: SaveRun): Promise<string> {
  const { datastores, clock } = services;
  const admin = datastores.admin(datastore);
  for (;;) {
    const spaces = await readSpaces(admin);
    // The write also proves that the lease is still this worker's.
    const done = (await save({ state: "running" }))?.members;
    if (done === undefined) return "";
    const left = spaces.filter(({ name }) => !done.some((member) => member.name === name));
    const member = left.find(({ leader }) => !leader) ?? left[0];
    if (member === undefined) {
      if (spaces.every(({ sizeBytes }) => sizeBytes < roomOf(datastore))) await clearSpaceAlarms(admin);
      const missed = (await readMembers(admin)).members.filter(
        ({ name }) => !spaces.some((seen) => seen.name === name),
      );
      return missed.length === 0 ? "" : `No endpoint leads to ${missed.map(({ name }) => name).join(", ")}.`;
    }
    const startedAt = clock.now().toISOString();
    await defragmentMember(admin, member.endpoint);
    const afterBytes = (await readMemberSpace(admin, member.endpoint)).sizeBytes;
    const finishedAt = clock.now().toISOString();
    done.push({ name: member.name, beforeBytes: member.sizeBytes, afterBytes, startedAt, finishedAt });
    await save({ state: "running", members: done });
    await services.afterEffect?.("defragment a member", "");
    if (left.length > 1) await clock.sleep(pauseMs);
  }
}

/** Followers first and the leader last, each only while all members serve. Another worker resumes it after a crash. */
export async function runDefragmentation(services: ReconcilerServices, datastoreId: string): Promise<void> {
  const { store } = services;
  async function run({ epoch }: Lease): Promise<unknown> {
    const save: SaveRun = (change) =>
      store.transaction(async (tx) => {
        await tx.defragmentationLeases.fence(datastoreId, epoch);
        return tx.defragmentations.update(datastoreId, change);
      });
    const datastore = await store.datastores.find(datastoreId);
    if (datastore === undefined) return save({ state: "failed", message: "The datastore was removed." });
    try {
      return await save({ state: "done", message: await defragmentAll(services, datastore, save) });
    } catch (error) {
      if (!(error instanceof Halt || error instanceof DatastoreError)) throw error;
      return save({
        state: "failed",
        message: error instanceof Halt ? error.message : describeCause(datastore.name, error.cause),
      });
    }
  }
  await withLease(services, datastoreId, run, store.defragmentationLeases);
}
