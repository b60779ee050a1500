import type { Store } from "@airfield/db";
import {
  type DatastoreConnection,
  localRegionId,
  newId,
  type Sealer,
  sameJson,
  sealConnection,
  uncheckedHealth,
} from "@airfield/domain";

/** Safe to repeat. A store that the operator removed stays removed. */
export async function registerEmbeddedDatastore(
  { store, sealer }: { store: Store; sealer: Sealer },
  connection: DatastoreConnection & { name: string },
): Promise<void> {
  const known = await store.datastores.findEmbedded();
  if (known === undefined) {
    const id = newId("d");
    const health = uncheckedHealth(store.clock.now());
    const settings = { name: connection.name, embedded: true, maxTenants: null, health };
    // It listens on this machine, where pods elsewhere cannot reach it.
    const regionId = (await store.regions.find(localRegionId))?.id ?? null;
    await store.datastores.insert({ id, regionId, ...settings, ...sealConnection(sealer, id, connection) });
    return;
  }
  // A key only changes together with its certificate.
  const parts = ["endpoints", "caCertificate", "adminCertificate", "signerCertificate"] as const;
  if (known.state === "removed" || parts.every((part) => sameJson(known[part], connection[part]))) return;
  await store.datastores.update(known.id, sealConnection(sealer, known.id, connection));
  await store.placements.requeueClusters(known.id);
}
