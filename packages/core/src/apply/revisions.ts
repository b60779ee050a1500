import type { BundleRevisionRecord, Repositories } from "@airfield/db";
import {
  type BundleRevisionView,
  type BundleState,
  belongsToPlatform,
  bundleRevisionView,
  refuseField,
  toView,
} from "@airfield/domain";
import { contentOf } from "./view.ts";

export async function revisionViews(store: Repositories, bundleId: string): Promise<BundleRevisionView[]> {
  return (await store.bundleRevisions.ofBundle(bundleId)).map(({ source, authorName, ...rest }, index) =>
    toView(bundleRevisionView, { ...rest, ...contentOf(source), author: authorName, current: index === 0 }),
  );
}

/** The one to roll back to: by default the one before the newest. */
export async function earlierRevision(
  store: Repositories,
  bundle: BundleState,
  wanted: number | undefined,
): Promise<BundleRevisionRecord> {
  const [, ...earlier] = await store.bundleRevisions.ofBundle(bundle.id);
  // A revision that changed only the target or the author has the content of the one before it.
  const chosen = earlier.find(({ revision }) => revision <= (wanted ?? revision));
  if (chosen && (wanted ?? 0) < bundle.contentRevision) return chosen;
  const kept = earlier.map(({ revision }) => revision).join(", ");
  const cause = kept ? `Choose an earlier one that is kept: ${kept}.` : "No earlier one is kept.";
  const subject = belongsToPlatform(bundle) ? "Entry" : "Bundle";
  throw refuseField(
    "revision",
    `${subject} ${bundle.name} has the content of revision ${bundle.contentRevision}. ${cause}`,
    kept ? "invalid" : "conflict",
  );
}
