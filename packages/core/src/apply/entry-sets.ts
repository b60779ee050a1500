import type { ClusterRecord, Repositories, SetReport } from "@airfield/db";
import { type BundleState, catalogueSetName, entriesFor, type SetStatus, setStatus, toView } from "@airfield/domain";
import { healthOfSet, type Outlook } from "./health.ts";
import { heldWhileStopped } from "./view.ts";

const unstarted = { revision: null, message: "", applied: 0, failed: 0 };

/** Between a change and the worker's first check of it, a cluster's report still describes what was before. */
export function standingOfEntry(
  bundle: BundleState | undefined,
  report: SetReport | undefined,
  outlook: Outlook | undefined,
): Omit<SetStatus, "name"> {
  const current = report?.revision === (bundle?.revision ?? null) && report.state !== "removing" ? report : undefined;
  const standing = current ?? { ...unstarted, state: "applying" as const, total: bundle?.source.objectCount ?? 0 };
  return { ...standing, health: healthOfSet(standing.state, current, outlook) };
}

/** How the catalogue's entries stand in a cluster, with the changes that no worker has reported on. */
export async function entrySets(
  store: Repositories,
  { spec, status }: ClusterRecord,
  reports: readonly SetReport[],
  outlook: Outlook | undefined,
): Promise<SetStatus[]> {
  const [entries, bundles] = await Promise.all([store.catalogue.all(), store.bundles.ofPlatform()]);
  const wanted = entriesFor(spec.addons, entries).map((entryName) => {
    const name = catalogueSetName(entryName);
    const bundleId = entries.find((entry) => entry.name === entryName)?.bundleId;
    const bundle = bundles.find(({ id }) => id === bundleId);
    const report = reports.find((each) => each.name === name);
    return { ...standingOfEntry(bundle, report, outlook), name };
  });
  const health = healthOfSet("removing", undefined, outlook);
  const leaving = reports
    .filter(({ name, state }) => state === "applied" && name.startsWith(catalogueSetName("")))
    .filter(({ name }) => !wanted.some((set) => set.name === name))
    .map(({ name, total }) => ({ ...unstarted, name, state: "removing" as const, total, health }));
  return [...wanted, ...leaving].map((set) =>
    toView(setStatus, heldWhileStopped(set, outlook?.asleep ?? false, status.phase === "Suspended")),
  );
}
