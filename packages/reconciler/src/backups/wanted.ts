import type { BackupRecord, BundleRecord } from "@airfield/db";
import { type JsonObject, objectKey } from "@airfield/domain";
import { refOf } from "@airfield/k8s";
import { manifestObjects, openBundleFile } from "../changes/bundle-files.ts";
import { renderRecordOf } from "../changes/renders.ts";
import type { ReconcilerServices } from "../ports.ts";

async function renderedObjects(
  services: ReconcilerServices,
  backup: BackupRecord,
  { id, contentRevision }: BundleRecord,
): Promise<JsonObject[] | undefined> {
  const { bundleReleases, backupReleases } = services.store;
  const releases = [
    ...(await bundleReleases.ofCluster(backup.clusterId)),
    ...(await backupReleases.ofBackup(backup.id)),
  ];
  const current = releases.find(
    (release) => release.bundleId === id && renderRecordOf(release).stored?.inputs.contentRevision === contentRevision,
  );
  return current?.renderId ? JSON.parse(String(await openBundleFile(services, current.renderId))) : undefined;
}

/**
 * What a bundle wants now in the cluster that the backup was taken of, or undefined for a chart whose newest revision
 * was never rendered for it. A manifest may name a namespace for a kind that has none, so each object is wanted both
 * with and without one.
 */
export async function wantedKeys(
  services: ReconcilerServices,
  backup: BackupRecord,
  bundle: BundleRecord,
): Promise<string[] | undefined> {
  const { source } = bundle;
  const objects = await (source.chart ? renderedObjects(services, backup, bundle) : manifestObjects(services, source));
  return objects?.map(refOf).flatMap((ref) => [objectKey(ref), objectKey({ ...ref, namespace: "" })]);
}
