import type { AuditedAction } from "@airfield/db";
import type { JsonObject } from "@airfield/domain";
import { datastoreAction, regionAction } from "../audit-actions.ts";
import type { Call } from "../call.ts";
import { requireOperator } from "../identity/index.ts";
import { findRegion, type RegionRef } from "../regions/read.ts";
import { type DatastoreRef, findDatastore } from "./read.ts";

export type PlaceRef = DatastoreRef | RegionRef;

export interface PlaceFilter {
  datastoreId?: string;
  regionId?: string;
}

/** What deletions wait for and orphans lie in: a datastore or a region. */
export interface Place {
  kind: "datastore" | "region";
  name: string;
  filter: PlaceFilter;
  action(verb: string, details: JsonObject): AuditedAction;
  /** Has a worker check it and reap its orphans. */
  enqueue(): void;
}

export async function findPlace(call: Call, ref: PlaceRef): Promise<Place> {
  const inRegion = "region" in ref;
  const found = inRegion ? await findRegion(call, ref.region) : await findDatastore(call, ref.datastore);
  return {
    kind: inRegion ? "region" : "datastore",
    name: found.name,
    filter: inRegion ? { regionId: found.id } : { datastoreId: found.id },
    action: (verb, details) => (inRegion ? regionAction : datastoreAction)(found, verb, details),
    enqueue: () => void call.jobs.enqueue(inRegion ? "regions" : "datastores", found.id),
  };
}

export async function findPlaceFilter(
  call: Call,
  { datastore, region }: Partial<DatastoreRef & RegionRef>,
): Promise<PlaceFilter> {
  requireOperator(call);
  return {
    datastoreId: datastore === undefined ? undefined : (await findDatastore(call, datastore)).id,
    regionId: region === undefined ? undefined : (await findRegion(call, region)).id,
  };
}
