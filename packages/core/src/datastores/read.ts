import type { CountedDatastore } from "@airfield/db";
import {
  closedBecause,
  type DatastoreTenant,
  type DatastoreView,
  datastoreView,
  datastoreWarnings,
  describeCause,
  notFound,
  type Page,
  remedyFor,
  toView,
} from "@airfield/domain";
import { inspectCertificate } from "@airfield/pki";
import type { Call } from "../call.ts";
import { requireOperator } from "../identity/index.ts";
import { digestOf } from "../resource-version.ts";

export interface DatastoreRef {
  /** Its name or id. */
  datastore: string;
}

export async function findDatastore(call: Call, reference: string): Promise<CountedDatastore> {
  requireOperator(call);
  const all = await call.store.datastores.list();
  const found = all.find(({ id }) => id === reference) ?? all.find(({ name }) => name === reference);
  if (found === undefined) throw notFound("datastore", reference);
  return found;
}

export function datastoreVersion({ id, maxTenants, regionId }: CountedDatastore): string {
  return digestOf(id, maxTenants, regionId);
}

export function datastoreViewOf(datastore: CountedDatastore): DatastoreView {
  const { name, health } = datastore;
  const expiries = [datastore.adminCertificate, datastore.signerCertificate].map((pem) =>
    inspectCertificate(pem).notAfter.getTime(),
  );
  return toView(datastoreView, {
    ...datastore,
    resourceVersion: datastoreVersion(datastore),
    region: datastore.regionName,
    healthy: health.cause === null,
    problem: health.cause && `${describeCause(name, health.cause)} ${remedyFor(health.cause)}`,
    closedBecause: closedBecause(datastore) ?? null,
    warnings: datastoreWarnings(datastore),
    credentialsExpireAt: new Date(Math.min(...expiries)),
  });
}

export async function listDatastores(call: Call): Promise<Page<DatastoreView>> {
  requireOperator(call);
  return { items: (await call.store.datastores.list()).map(datastoreViewOf), nextCursor: null };
}

export async function getDatastore(
  call: Call,
  ref: DatastoreRef,
): Promise<DatastoreView & { clusters: DatastoreTenant[] }> {
  const datastore = await findDatastore(call, ref.datastore);
  return { ...datastoreViewOf(datastore), clusters: await call.store.placements.tenantsOf(datastore.id) };
}

/** After a change to a store: its clusters, and those that wait for one, are reconciled at once. */
export async function announceDatastore(call: Call, id: string): Promise<DatastoreView> {
  const { provision, teardown } = await call.store.placements.requeueClusters(id);
  void call.jobs.enqueue("provision", ...provision);
  void call.jobs.enqueue("teardown", ...teardown);
  void call.jobs.enqueue("datastores", id);
  return datastoreViewOf(await findDatastore(call, id));
}
