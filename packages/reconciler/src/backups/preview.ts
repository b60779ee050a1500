import { readStoredObject, type StoredObject } from "@airfield/backup";
import {
  AirfieldError,
  isAirfieldError,
  orNotFound,
  type PreviewedObject,
  previewedObjects,
  type RestorePreview,
  type StoredEntry,
} from "@airfield/domain";
import type { ReconcilerServices } from "../ports.ts";
import { accessPrefixes, returningAccess } from "./access.ts";
import { failureOf } from "./failure.ts";
import { openBackup } from "./files.ts";
import { type Destination, dataKeyOf, keyOf, sieveOf } from "./sieve.ts";
import { snapshotOf } from "./snapshot.ts";

function accessObjectOf(entry: StoredEntry, dataKey: string): StoredObject | undefined {
  const key = keyOf(entry);
  return accessPrefixes.some((prefix) => key.startsWith(prefix)) ? readStoredObject(entry.value, dataKey) : undefined;
}

/** Undefined when the cluster or its data is gone, or its store does not answer. */
async function presentAccess(
  services: ReconcilerServices,
  clusterId: string,
  dataKey: string,
): Promise<Map<string, StoredObject> | undefined> {
  const placement = await services.store.placements.activeFor(clusterId);
  if (placement === undefined || placement.revokedAt !== null) return undefined;
  const objects = new Map<string, StoredObject>();
  try {
    for await (const page of (await snapshotOf(services, placement)).pages) {
      for (const entry of page) {
        const object = accessObjectOf(entry, dataKey);
        if (object) objects.set(keyOf(entry), object);
      }
    }
  } catch (error) {
    if (isAirfieldError(error)) return undefined;
    throw error;
  }
  return objects;
}

/** Holds the backup against the present data of the cluster that it was taken of. It changes nothing. */
export function previewRestore(
  services: ReconcilerServices,
  { backupId, ...destination }: Destination & { backupId: string },
): Promise<RestorePreview> {
  return openBackup(services, backupId, async ({ manifest, pages }) => {
    const backup = orNotFound(await services.store.backups.find(backupId), "backup", backupId);
    const dataKey = dataKeyOf(manifest);
    const present = await presentAccess(services, backup.clusterId, dataKey);
    const sieve = await sieveOf(services, backup, manifest, destination);
    const compared = present !== undefined;
    const [returning, pruned]: [PreviewedObject[], PreviewedObject[]] = [[], []];
    for await (const page of pages) {
      for (const stored of page) {
        const { entry, pruned: stale } = sieve(stored);
        if (stale) pruned.push({ kind: stale.kind, namespace: stale.namespace, name: stale.name, detail: stale.set });
        // A Secret that is rewritten has lost its token.
        const object = entry === stored && !stale ? accessObjectOf(stored, dataKey) : undefined;
        const access = object && returningAccess(object, present?.get(keyOf(stored)), compared);
        if (access) returning.push(access);
      }
    }
    return {
      returning: returning.slice(0, previewedObjects),
      returningCount: returning.length,
      pruned: pruned.slice(0, previewedObjects),
      prunedCount: pruned.length,
      compared,
    };
  }).catch((error: unknown) => {
    const { message, final } = failureOf(error);
    services.log.warn({ error, backupId }, "a restore could not be previewed");
    throw new AirfieldError(final ? "conflict" : "unavailable", message);
  });
}
