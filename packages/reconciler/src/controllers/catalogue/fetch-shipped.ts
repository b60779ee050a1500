import { type BundleSource, isAirfieldError, platformAuthor, type ShippedChart } from "@airfield/domain";
import { readValues } from "@airfield/manifest";
import { storeBundleFile } from "../../changes/bundle-files.ts";
import { reviseEntry } from "../../changes/revise-entry.ts";
import { retryTime } from "../../engine/backoff.ts";
import type { ReconcilerServices } from "../../ports.ts";
import { checkChart } from "../bundles/charts/check.ts";
import { fetchAndStoreChart } from "../bundles/store-chart.ts";

/** Longer than a fetch and a render may take. */
const claimSeconds = 180;

async function sourceOf(services: ReconcilerServices, name: string, shipped: ShippedChart): Promise<BundleSource> {
  const { url, version, namespace } = shipped;
  const stored = await fetchAndStoreChart(services, { organizationId: null, bundleName: name }, { url, version });
  const values = JSON.stringify(readValues(shipped.values));
  const valuesId = await storeBundleFile({ store: services.store, sealer: services.keyring }, null, values);
  const source = { ...stored, valuesId, namespace, objectCount: 0 };
  const first = { revision: 1, contentRevision: 1, rolledBackTo: null, replace: [], deleteClaims: false };
  const bundle = { ...first, ...platformAuthor, id: name, name, source };
  const { objectCount } = await checkChart(services, { bundle, clusterId: null });
  return { ...source, objectCount };
}

/** Turns an entry that only names its chart into one that has it. An operator's change meanwhile wins. */
export async function fetchShippedChart(services: ReconcilerServices, name: string): Promise<void> {
  const { store, clock, log } = services;
  const entry = await store.catalogue.claimFetch(name, claimSeconds);
  if (!entry?.shipped) return;
  const outcome = await sourceOf(services, name, entry.shipped).then(
    (source) => ({ source }),
    (error: unknown) => ({ error }),
  );
  if ("error" in outcome) log.warn({ error: outcome.error, entry: name }, "a chart of the catalogue was not fetched");
  await store.transaction(async (tx) => {
    await tx.catalogue.lock();
    const current = await tx.catalogue.find(name);
    if (current?.bundleId !== null) return;
    if ("source" in outcome) return reviseEntry(tx, name, { ...outcome, authorName: platformAuthor.authorName });
    const needed = current.policy !== "optional" || (await tx.catalogue.users(name)).length > 0;
    const fetchAttempts = current.fetchAttempts + 1;
    const fetchError = isAirfieldError(outcome.error) ? outcome.error.message : "The worker's log has the cause.";
    await tx.catalogue.update(name, {
      fetchAttempts,
      fetchError,
      fetchAt: needed ? retryTime(clock, fetchAttempts) : null,
    });
  });
}
