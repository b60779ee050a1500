import type { CatalogueEntryRecord, EntryUser, Repositories } from "@airfield/db";
import {
  type BundleRevisionView,
  type BundleState,
  type CatalogueEntryDetails,
  type CatalogueEntryView,
  type CatalogueOffer,
  catalogueEntryDetails,
  catalogueEntryView,
  catalogueLimits,
  catalogueOffer,
  orNotFound,
  type Page,
  toView,
} from "@airfield/domain";
import { standingOfEntry } from "../apply/entry-sets.ts";
import { revisionViews } from "../apply/revisions.ts";
import { contentOf } from "../apply/view.ts";
import type { Call } from "../call.ts";
import { statusIsStale } from "../clusters/staleness.ts";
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

function isTroubled({ state, health }: Standing): boolean {
  return state === "failed" || state === "held" || health.state === "unhealthy";
}

function urgency(standing: Standing): number {
  const { running, state, health } = standing;
  return [
    isTroubled(standing),
    running && state !== "applied",
    running && health.state !== "healthy",
    running,
    true,
  ].indexOf(true);
}

/** Those in trouble first. `unattended` is true while no worker runs. */
export async function standingsOf(
  store: Repositories,
  { bundle }: Entry,
  users: readonly EntryUser[],
  unattended = false,
): Promise<Standing[]> {
  if (users.length === 0) return [];
  const known = await store.health.ofIds(users.map(({ id }) => id));
  const outlooks = new Map(known.map((cluster) => [cluster.id, { ...cluster, unattended }]));
  const standings = users.map(({ id, name, report }) => ({
    ...standingOfEntry(bundle, report ?? undefined, outlooks.get(id)),
    cluster: name,
    running: outlooks.get(id)?.serving ?? false,
  }));
  return standings.sort((left, right) => urgency(left) - urgency(right));
}

function stateOf({ bundle, fetchAt, fetchError }: Entry): CatalogueEntryView["state"] {
  if (bundle) return "stored";
  if (fetchError !== null) return "failed";
  return fetchAt === null ? "unfetched" : "fetching";
}

export function entryView(entry: Entry, standings: readonly Standing[]): CatalogueEntryView {
  const { bundle, shipped, fetchAt, fetchError } = entry;
  const named = { objects: 0, chart: null, hasValues: Boolean(shipped?.values), namespace: shipped?.namespace ?? null };
  return toView(catalogueEntryView, {
    ...offerOf(entry),
    ...(bundle ? contentOf(bundle.source) : named),
    resourceVersion: entryVersion(entry),
    state: stateOf(entry),
    message: fetchError ?? "",
    retryAt: fetchError === null ? null : fetchAt,
    revision: bundle?.revision ?? null,
    shipped,
    clusters: standings.length,
    failing: standings.filter(isTroubled).length,
  });
}

export async function listCatalogue({ store }: Call): Promise<Page<CatalogueOffer>> {
  return { items: (await entriesIn(store)).map(offerOf), nextCursor: null };
}

export async function listCatalogueEntries(call: Call): Promise<Page<CatalogueEntryView>> {
  requireOperator(call);
  const users = Map.groupBy(await call.store.catalogue.users(), ({ entry }) => entry);
  const items = [];
  for (const entry of await entriesIn(call.store)) {
    items.push(entryView(entry, await standingsOf(call.store, entry, users.get(entry.name) ?? [])));
  }
  return { items, nextCursor: null };
}

export async function getCatalogueEntry(call: Call, { name }: { name: string }): Promise<CatalogueEntryDetails> {
  requireOperator(call);
  const entry = await entryNamed(call.store, name);
  const users = await call.store.catalogue.users(name);
  const standings = await standingsOf(call.store, entry, users, await statusIsStale(call));
  const listed = standings.slice(0, catalogueLimits.clustersListed);
  return toView(catalogueEntryDetails, { ...entryView(entry, standings), standings: listed });
}

export async function listEntryRevisions(call: Call, { name }: { name: string }): Promise<Page<BundleRevisionView>> {
  requireOperator(call);
  const { bundleId } = await entryNamed(call.store, name);
  return { items: bundleId === null ? [] : await revisionViews(call.store, bundleId), nextCursor: null };
}
