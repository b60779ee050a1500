import type { DatastoreRecord } from "@airfield/db";
import { DatastoreError, describeCause } from "@airfield/domain";
import type { EtcdClient } from "@airfield/etcd";
import type { Context } from "../../engine/context.ts";
import { blocked, type StepResult } from "../../engine/step.ts";

/** A step's work on a store. When the store fails, the step is blocked and names the cause. */
export async function onDatastore<Made>(
  ctx: Context,
  datastore: DatastoreRecord,
  work: (admin: EtcdClient) => Promise<StepResult<Made>>,
): Promise<StepResult<Made>> {
  try {
    return await ctx.services.datastores.use(datastore, work);
  } catch (error) {
    if (!(error instanceof DatastoreError)) throw error;
    const { cause } = error;
    return blocked(`Datastore${cause.code}`, describeCause(datastore.name, cause));
  }
}
