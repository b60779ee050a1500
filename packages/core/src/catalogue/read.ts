import type { CatalogueEntryRecord, EntryUser, Repositories } from "@airfield/db";
import {
  type BundleRevisionView,
  type BundleState,
  type CatalogueEntryDetails,
  type CatalogueEntryView,
  type CatalogueOffer,
  catalogueEntryView,
  catalogueLimits,
  catalogueOffer,
  orNotFound,
  type Page,
  toView,
} from "@airfield/domain";
import { revisionViews } from "../apply/revisions.ts";
import { contentOf } from "../apply/view.ts";
import type { Call } from "../call.ts";
import { requireOperator } from "../identity/index.ts";
import { digestOf } from "../resource-version.ts";

export interface Entry extends CatalogueEntryRecord {
  /** Undefined while it only names its chart. */
  bundle: BundleState | undefined;
}

type Standing = CatalogueEntryDetails["standings"][number];

export async function entriesIn(store: Repositories): Promise<Entry[]> {
  const entries = await store.catalogue.all();
  const bundles = await store.bundles.ofPlatform();
  return entries.map((entry) => ({ ...entry, bundle: bundles.find(({ id }) => id === entry.bundleId) }));
}

export async function entryNamed(store: Repositories, name: string): Promise<Entry> {
  const entry = (await entriesIn(store)).find((each) => each.name === name);
  return orNotFound(entry, "catalogue entry", name);
}

export function entryVersion({ name, title, description, policy, bundle }: Entry): string {
  return digestOf(name, title, description, policy, bundle?.id, bundle?.revision);
}

function offerOf(entry: Entry): CatalogueOffer {
  const version = (entry.bundle ? entry.bundle.source.chart : entry.shipped)?.version ?? null;
  return toView(catalogueOffer, { ...entry, version });
}

// Between a change and the worker's first check of it, a cluster's report still describes the revision before.
function standingOf({ bundle }: Entry, { name: cluster, report, asleep }: EntryUser): Standing {
  if (report?.revision === (bundle?.revision ?? null)) return { cluster, state: report.state, message: report.message };
  return { cluster, state: "applying", message: asleep ? "It is applied when the cluster wakes." : "" };
}

function isTroubled({ state }: Standing): boolean {
  return state === "failed" || state === "held";
}

function stateOf({ bundle, fetchAt, fetchError }: Entry): CatalogueEntryView["state"] {
  if (bundle) return "stored";
  if (fetchError !== null) return "failed";
  return fetchAt === null ? "unfetched" : "fetching";
}

export function entryView(entry: Entry, users: readonly EntryUser[]): CatalogueEntryView {
  const { bundle, shipped, fetchAt, fetchError } = entry;
  const named = { chart: null, hasValues: Boolean(shipped?.values), namespace: shipped?.namespace ?? null };
  return toView(catalogueEntryView, {
    ...offerOf(entry),
    ...(bundle ? contentOf(bundle.source) : named),
    resourceVersion: entryVersion(entry),
    state: stateOf(entry),
    message: fetchError ?? "",
    retryAt: fetchError === null ? null : fetchAt,
    revision: bundle?.revision ?? null,
    shipped,
    clusters: users.length,
    failing: users.filter((user) => isTroubled(standingOf(entry, user))).length,
  });
}

export async function listCatalogue({ store }: Call): Promise<Page<CatalogueOffer>> {
  return { items: (await entriesIn(store)).map(offerOf), nextCursor: null };
}

export async function listCatalogueEntries(call: Call): Promise<Page<CatalogueEntryView>> {
  requireOperator(call);
  const users = Map.groupBy(await call.store.catalogue.users(), ({ entry }) => entry);
  const items = (await entriesIn(call.store)).map((entry) => entryView(entry, users.get(entry.name) ?? []));
  return { items, nextCursor: null };
}

export async function getCatalogueEntry(call: Call, { name }: { name: string }): Promise<CatalogueEntryDetails> {
  requireOperator(call);
  const entry = await entryNamed(call.store, name);
  const users = await call.store.catalogue.users(name);
  const rank = (standing: Standing): number => (isTroubled(standing) ? 0 : standing.state === "applied" ? 2 : 1);
  const standings = users.map((user) => standingOf(entry, user)).sort((left, right) => rank(left) - rank(right));
  return { ...entryView(entry, users), standings: standings.slice(0, catalogueLimits.clustersListed) };
}

export async function listEntryRevisions(call: Call, { name }: { name: string }): Promise<Page<BundleRevisionView>> {
  requireOperator(call);
  const { bundleId } = await entryNamed(call.store, name);
  return { items: bundleId === null ? [] : await revisionViews(call.store, bundleId), nextCursor: null };
}
