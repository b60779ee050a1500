import type { CountedDatastore, Repositories } from "@airfield/db";
import {
  type AirfieldError,
  conflict,
  type DatastoreView,
  type JsonObject,
  listed,
  orNotFound,
  refuseField,
} from "@airfield/domain";
import { datastoreAction } from "../audit-actions.ts";
import type { Call } from "../call.ts";
import { untilPoolHasLeft } from "../pool/vacate.ts";
import { findRegion } from "../regions/read.ts";
import { requireVersion } from "../resource-version.ts";
import { announceDatastore, type DatastoreRef, datastoreVersion, datastoreViewOf, findDatastore } from "./read.ts";

/** `change` gives the verb and the details for the audit log. */
async function changeDatastore(
  call: Call,
  reference: string,
  change: (tx: Repositories, datastore: CountedDatastore) => Promise<[string, JsonObject?]>,
): Promise<DatastoreView> {
  const found = await findDatastore(call, reference);
  const removed = await call.store.transaction(async (tx) => {
    await tx.datastores.lockAdmission();
    const datastore = orNotFound(await tx.datastores.lock(found.id), "datastore", reference);
    const [verb, details] = await change(tx, datastore);
    await tx.audit.record(call.actor, datastoreAction(datastore, verb, details));
    return verb === "remove";
  });
  return removed ? datastoreViewOf({ ...found, state: "removed" }) : announceDatastore(call, found.id);
}

/** A cordoned store keeps its clusters and takes no new ones. */
export function cordonDatastore(call: Call, ref: DatastoreRef): Promise<DatastoreView> {
  return changeDatastore(call, ref.datastore, async (tx, datastore) => {
    if (datastore.state === "lost") {
      throw conflict(`Datastore ${datastore.name} is lost, so it takes no clusters as it is.`);
    }
    await tx.datastores.setState(datastore, "cordoned");
    return ["cordon"];
  });
}

/** Also puts a store that was declared lost back in service. */
export function uncordonDatastore(call: Call, ref: DatastoreRef): Promise<DatastoreView> {
  return changeDatastore(call, ref.datastore, async (tx, datastore) => {
    const holder = await tx.datastores.findByName(datastore.name);
    if (holder !== undefined && holder.id !== datastore.id) {
      throw conflict(`Another datastore has taken the name ${datastore.name}. Remove that one first.`);
    }
    await tx.datastores.setState(datastore, "active");
    return ["uncordon", { was: datastore.state }];
  });
}

export function limitDatastore(
  call: Call,
  input: DatastoreRef & { maxTenants: number | null; resourceVersion?: string },
): Promise<DatastoreView> {
  const { maxTenants } = input;
  return changeDatastore(call, input.datastore, async (tx, datastore) => {
    requireVersion(`Datastore ${datastore.name}`, datastoreVersion(datastore), input.resourceVersion);
    await tx.datastores.update(datastore.id, { maxTenants });
    return ["limit", { maxTenants }];
  });
}

const namedClusters = 20;

async function stillInUse(tx: Repositories, datastore: CountedDatastore): Promise<AirfieldError> {
  const { id, name, state, orphans, health } = datastore;
  const readable = state !== "lost" && health.cause === null;
  const clusters = (await tx.placements.tenantsOf(id)).map(({ org, clusterName }) => `${org}/${clusterName}`);

  const sentences = [
    `Datastore ${name} is in use.`,
    clusters.length > 0 &&
      `${readable ? "Drain it, or delete" : "Restore or delete"} its clusters: ${listed(clusters, namedClusters)}.`,
    orphans > 0 && `Have its orphans (${orphans}) reaped, or write them off.`,
    state !== "lost" && !readable && "If the store is gone for good, declare it lost instead.",
  ];
  return conflict(sentences.filter(Boolean).join(" "));
}

async function clearOfPool(call: Call, { id, name, state, tenants, pooled, orphans }: CountedDatastore): Promise<void> {
  if (tenants + orphans > 0 || pooled === 0) return;
  if (state === "active") await cordonDatastore(call, { datastore: id });
  await untilPoolHasLeft(call.clock, `Datastore ${name}`, async () => (await findDatastore(call, id)).pooled);
}

/** A store that is in use can only be declared lost, and stays listed for as long as anything names it. */
export async function removeDatastore(call: Call, input: DatastoreRef & { lost?: boolean }): Promise<DatastoreView> {
  if (!input.lost) await clearOfPool(call, await findDatastore(call, input.datastore));
  return changeDatastore(call, input.datastore, async (tx, datastore) => {
    const { tenants, pooled, orphans } = datastore;
    if (tenants + pooled + orphans === 0) {
      await tx.datastores.setState(datastore, "removed");
      return ["remove"];
    }
    if (!input.lost) throw await stillInUse(tx, datastore);
    await tx.datastores.setState(datastore, "lost");
    return ["declare_lost", { tenants, orphans }];
  });
}

/** With null, clusters of any region may use the store. */
export async function tieDatastore(
  call: Call,
  input: DatastoreRef & { region: string | null; resourceVersion?: string },
): Promise<DatastoreView> {
  const datastore = await findDatastore(call, input.datastore);
  await call.store.transaction(async (tx) => {
    await tx.regions.lockAll();
    const held = orNotFound(await tx.datastores.lock(datastore.id), "datastore", input.datastore);
    requireVersion(`Datastore ${held.name}`, datastoreVersion(held), input.resourceVersion);
    const region = input.region === null ? null : await findRegion(call, input.region, tx);
    const others = region === null ? [] : await tx.regions.othersUsing(datastore.id, region.id);
    if (others.length > 0) {
      const cause = `Clusters of ${others.join(", ")} have their data on ${datastore.name}.`;
      throw refuseField("region", `${cause} Move them first, or leave it untied.`, "conflict");
    }
    await tx.datastores.update(datastore.id, { regionId: region?.id ?? null });
    await tx.audit.record(call.actor, datastoreAction(datastore, "tie", { region: region?.name ?? null }));
  });
  return announceDatastore(call, datastore.id);
}
