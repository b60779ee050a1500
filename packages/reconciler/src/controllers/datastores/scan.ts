import type { DatastoreRecord, Store } from "@airfield/db";
import { notFound, type ScanReport, type Unowned } from "@airfield/domain";
import { countKeys, type EtcdClient, listAccounts, listPrefixes } from "@airfield/etcd";
import { inspectCertificate } from "@airfield/pki";
import { onStore } from "../../backups/failure.ts";
import type { ReconcilerServices } from "../../ports.ts";

const maxItems = 1000;
const maxPrefixes = 20_000;

type Found = Omit<Unowned, "keys">;

function keyOf({ kind, name }: { kind: string; name: string }): string {
  return `${kind} ${name}`;
}

async function ownedNames(store: Store, datastore: DatastoreRecord): Promise<Set<string>> {
  // Placements first: one that ends between the two reads has its orphan records by the second.
  const placements = await store.placements.allNames();
  const orphans = await store.orphans.list({ states: ["open", "retained"] });
  const owned: Found[] = [
    { kind: "user", name: "root" },
    { kind: "role", name: "root" },
    { kind: "user", name: inspectCertificate(datastore.adminCertificate).commonName },
    ...placements.flatMap((names) =>
      (["user", "role", "prefix"] as const).map((kind) => ({ kind, name: names[kind] })),
    ),
  ];
  return new Set([...owned, ...orphans].map(keyOf));
}

async function scan(store: Store, datastore: DatastoreRecord, admin: EtcdClient): Promise<ScanReport> {
  const { users, roles } = await listAccounts(admin);
  const prefixes: string[] = [];
  for await (const prefix of listPrefixes(admin)) if (prefixes.push(prefix) > maxPrefixes) break;
  const found: Found[] = [
    ...users.map((name) => ({ kind: "user", name }) as const),
    ...roles.map((name) => ({ kind: "role", name }) as const),
    ...prefixes.map((name) => ({ kind: "prefix", name }) as const),
  ];
  // Postgres is read last. A placement is committed before anything is made for it, so a new one is never reported.
  const owned = await ownedNames(store, datastore);
  const unowned = found.filter((item) => !owned.has(keyOf(item)));
  const items: Unowned[] = [];
  for (const item of unowned.slice(0, maxItems)) {
    items.push({ ...item, keys: item.kind === "prefix" ? await countKeys(admin, item.name) : null });
  }
  return { items, truncated: unowned.length > maxItems || prefixes.length > maxPrefixes };
}

/** Compares a store with Postgres. It only reads. */
export async function scanDatastore(services: ReconcilerServices, id: string): Promise<ScanReport> {
  const datastore = await services.store.datastores.find(id);
  if (datastore === undefined) throw notFound("datastore", id);
  return onStore(services, datastore, (admin) => scan(services.store, datastore, admin));
}
