import type { Repositories } from "@airfield/db";
import { type BundleSource, newId, platformAuthor } from "@airfield/domain";

export interface EntryRevision {
  source: BundleSource;
  /** For the history alone: the entry is applied with the platform's rights. */
  authorName: string;
  replace?: string[] | undefined;
  rolledBackTo?: number | undefined;
}

/** Gives an entry of the catalogue new content, or its first. The caller holds the catalogue's lock. */
export async function reviseEntry(
  tx: Repositories,
  name: string,
  { source, authorName, replace = [], rolledBackTo }: EntryRevision,
): Promise<void> {
  await tx.bundles.hold(null);
  // That of a deleted entry comes back, with the objects that it has left.
  const earlier = (await tx.bundles.ofPlatform()).find((bundle) => bundle.name === name);
  const id = earlier?.id ?? newId("b");
  const fields = { ...platformAuthor, clusterId: null, selector: null, replace, deleteClaims: false, deletedAt: null };
  if (earlier === undefined) await tx.bundles.insert({ ...fields, id, organizationId: null, name });
  const revision = earlier ? await tx.bundles.update(id, fields) : 1;
  await tx.bundleRevisions.add(id, { revision, source, authorName, rolledBackTo: rolledBackTo ?? null });
  await tx.catalogue.update(name, { bundleId: id, fetchAt: null, fetchAttempts: 0, fetchError: null });
}
