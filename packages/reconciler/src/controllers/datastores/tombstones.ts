import type { RegionRecord, Store, TombstoneRecord } from "@airfield/db";
import { type OrphanKind, stopsCleanup, systemActor } from "@airfield/domain";
import { countKeys, listAccounts } from "@airfield/etcd";
import type { ReconcilerServices } from "../../ports.ts";

/** Hands the reaper what has no record yet. What is retained or written off has one, and so stays. */
async function reopen(
  store: Store,
  { clusterId, clusterName }: TombstoneRecord,
  place: { datastoreId: string | null; regionId?: string },
  things: readonly { kind: OrphanKind; name: string }[],
  checkedAt: Date,
): Promise<void> {
  const records = await store.orphans.list({ clusterId, ...place });
  // One that was reaped during the check was seen before it went.
  const current = records.filter(({ state, closedAt }) => state !== "reaped" || (closedAt ?? checkedAt) >= checkedAt);
  const reason = "It appeared again after its cluster was deleted.";
  const common = { ...place, state: "open", clusterId, clusterName, reason, createdBy: systemActor.name } as const;
  const orphans = things
    .filter((thing) => !current.some(({ kind, name }) => kind === thing.kind && name === thing.name))
    .map((thing) => ({ ...thing, ...common }));
  if (orphans.length > 0) await store.orphans.add(orphans);
}

export async function recheckRuntimeTombstones(
  { store, runtimes, clock }: ReconcilerServices,
  region: RegionRecord,
): Promise<void> {
  const checkedAt = clock.now();
  for (const tombstone of await store.tombstones.ofClusters(await runtimes.of(region).list(), checkedAt)) {
    const things = (["route", "processes"] as const).map((kind) => ({ kind, name: tombstone.clusterId }));
    await reopen(store, tombstone, { datastoreId: null, regionId: region.id }, things, checkedAt);
  }
}

/** etcd checks no epoch, so a paused worker can make a user late. Keys only come with a user, so two lists suffice. */
export async function recheckDatastoreTombstones(services: ReconcilerServices, datastoreId: string): Promise<void> {
  const { store, datastores, clock } = services;
  const datastore = await store.datastores.find(datastoreId);
  if (datastore === undefined || (datastore.health.cause !== null && stopsCleanup(datastore.health.cause))) return;
  const checkedAt = clock.now();
  const accounts = await datastores.use(datastore, listAccounts);
  for (const tombstone of await store.tombstones.ofAccounts(datastoreId, accounts, checkedAt)) {
    const { user, role, prefix } = tombstone;
    const things: { kind: OrphanKind; name: string }[] = [];
    if (accounts.users.includes(user)) things.push({ kind: "user", name: user });
    if (accounts.roles.includes(role)) things.push({ kind: "role", name: role });
    if ((await datastores.use(datastore, (admin) => countKeys(admin, prefix))) > 0)
      things.push({ kind: "prefix", name: prefix });
    await reopen(store, tombstone, { datastoreId }, things, checkedAt);
  }
}
