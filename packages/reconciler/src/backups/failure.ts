import { BackupDamaged, TargetError } from "@airfield/backup";
import type { DatastoreRecord } from "@airfield/db";
import { AirfieldError, DatastoreError, describeCause, isAirfieldError } from "@airfield/domain";
import type { EtcdClient } from "@airfield/etcd";
import type { ReconcilerServices } from "../ports.ts";

export interface Failure {
  /** Safe to show to the tenant. */
  message: string;
  /** Whether trying again could not help, as after a conflict. */
  final: boolean;
}

export function failureOf(error: unknown): Failure {
  if (error instanceof BackupDamaged) return { message: `The backup is damaged: ${error.message}.`, final: true };
  if (error instanceof TargetError) return { message: error.message, final: error.missing };
  if (isAirfieldError(error)) return { message: error.message, final: error.code !== "unavailable" };
  return { message: "The worker failed; its log has the cause.", final: false };
}

export function unavailable({ name }: DatastoreRecord, error: unknown): unknown {
  return error instanceof DatastoreError ? new AirfieldError("unavailable", describeCause(name, error.cause)) : error;
}

/** Work as a store's admin. A failure of the store comes out with the store's name. */
export function onStore<Result>(
  { datastores }: ReconcilerServices,
  datastore: DatastoreRecord,
  work: (admin: EtcdClient) => Promise<Result>,
): Promise<Result> {
  return datastores.use(datastore, work).catch((error: unknown) => Promise.reject(unavailable(datastore, error)));
}
