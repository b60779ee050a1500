import type { BackupRecord, ClusterBundle, ManagedObject, Repositories } from "@airfield/db";
import { setNameOf } from "@airfield/domain";

/** What its Helm hooks and Jobs made is gone too, so they have to run again, and its objects wait for them. */
async function installAnew(tx: Repositories, clusterId: string, bundle: ClusterBundle): Promise<void> {
  const entries = await tx.inventory.list(clusterId, { set: setNameOf(bundle) });
  if (entries.length === 0) return;
  await tx.inventory.write(
    clusterId,
    entries.map((entry) => ({ ...entry, digest: "", uid: null, written: null, fingerprint: null })),
    [],
  );
  await tx.bundleReleases.save(clusterId, bundle.id, { installedRevision: null, progress: null, renderInputs: null });
}

/** For a backup from before releases were kept with it. 0 stands for a revision that is no longer known. */
async function countAsInstalled(
  tx: Repositories,
  clusterId: string,
  bundle: ClusterBundle,
  backup: BackupRecord,
): Promise<void> {
  const then = (await tx.bundleRevisions.ofBundle(bundle.id)).find(({ createdAt }) => createdAt <= backup.createdAt);
  const renderId = then?.source.chart === null ? then.source.contentId : null;
  await tx.bundleReleases.save(clusterId, bundle.id, { installedRevision: then?.revision ?? 0, renderId });
}

/** A bundle counts as installed after a restore if, and only if, the backup has some of it. */
export async function matchReleases(
  tx: Repositories,
  clusterId: string,
  backupId: string,
  broughtBack: readonly ManagedObject[],
): Promise<void> {
  const backup = await tx.backups.find(backupId);
  if (backup === undefined) return;
  const restored = new Set([...(backup.objectSets ?? []), ...broughtBack.map(({ set }) => set)]);
  const known = new Set((await tx.bundleReleases.ofCluster(clusterId)).map(({ bundleId }) => bundleId));
  for (const bundle of await tx.bundles.ofCluster(clusterId)) {
    const isRestored = restored.has(setNameOf(bundle));
    if (known.has(bundle.id) && !isRestored) await installAnew(tx, clusterId, bundle);
    if (!known.has(bundle.id) && isRestored && bundle.attached) await countAsInstalled(tx, clusterId, bundle, backup);
  }
}
