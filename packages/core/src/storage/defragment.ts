import { conflict, type Defragmentation, type Page } from "@airfield/domain";
import { datastoreAction } from "../audit-actions.ts";
import type { Call } from "../call.ts";
import { type DatastoreRef, findDatastore } from "../datastores/read.ts";

/** While a run is open, it gives that one. */
export async function requestDefragmentation(call: Call, ref: DatastoreRef): Promise<Defragmentation> {
  const datastore = await findDatastore(call, ref.datastore);
  if (datastore.state === "lost") throw conflict(`Datastore ${datastore.name} is lost.`);
  return call.store.transaction(async (tx) => {
    const { run, isNew } = await tx.defragmentations.request(datastore.id, call.actor.name);
    if (isNew) await tx.audit.record(call.actor, datastoreAction(datastore, "defragment"));
    return run;
  });
}

export async function listDefragmentations(call: Call, ref: DatastoreRef): Promise<Page<Defragmentation>> {
  const { id } = await findDatastore(call, ref.datastore);
  return { items: await call.store.defragmentations.list(id), nextCursor: null };
}
