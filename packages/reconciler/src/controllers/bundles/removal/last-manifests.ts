import { type JsonObject, type KeepMarks, objectKey } from "@airfield/domain";
import { refOf } from "@airfield/k8s";
import { UnsealError } from "@airfield/pki";
import { manifestObjects, openBundleFile } from "../../../changes/bundle-files.ts";
import type { ReconcilerServices } from "../../../ports.ts";
import type { ApplyContext } from "../context.ts";
import type { ObjectSet } from "../sets.ts";

type Reader = () => Promise<JsonObject[]>;

async function readersOf(services: ReconcilerServices, { bundle }: ObjectSet, clusterId: string): Promise<Reader[]> {
  if (bundle === undefined) return [];
  const leavingChart = bundle.source.chart !== null && !bundle.attached;
  const releases = leavingChart ? await services.store.bundleReleases.ofCluster(clusterId) : [];
  const renderId = releases.find(({ bundleId }) => bundleId === bundle.id)?.renderId;
  const rendered: Reader[] = renderId ? [async () => JSON.parse(String(await openBundleFile(services, renderId)))] : [];
  const earlier = (await services.store.bundleRevisions.ofBundle(bundle.id)).filter(
    ({ revision, source }) => source.chart === null && !(bundle.attached && revision === bundle.contentRevision),
  );
  return [
    ...rendered,
    ...earlier.map(
      ({ source }): Reader =>
        () =>
          manifestObjects(services, source),
    ),
  ];
}

/**
 * The objects with these keys, as the newest revision that had each wrote it. The live object lacks a mark that came
 * with a revision that failed, or that the next one followed before the cluster got it.
 */
export async function lastManifests(
  { services, cluster }: ApplyContext,
  set: ObjectSet,
  keys: readonly string[],
): Promise<Map<string, KeepMarks>> {
  const missing = new Set(keys);
  const found = new Map<string, KeepMarks>();
  for (const read of await readersOf(services, set, cluster.id)) {
    if (missing.size === 0) break;
    const objects = await read().catch((error: unknown) => (error instanceof UnsealError ? [] : Promise.reject(error)));
    for (const object of objects) {
      const { apiVersion, kind, metadata } = object;
      const key = objectKey(refOf(object));
      if (missing.delete(key)) found.set(key, { apiVersion, kind, metadata });
    }
  }
  return found;
}
