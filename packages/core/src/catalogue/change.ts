import { type EntryUser, type ReachedCluster, type Repositories, transactionOrDryRun } from "@airfield/db";
import { type ChangedCatalogueEntry, catalogueLimits, refuseField } from "@airfield/domain";
import { type EntryRevision, reviseEntry } from "@airfield/reconciler/changes";
import { checkChart } from "../apply/check-chart.ts";
import { previewsOf } from "../apply/previews.ts";
import { namedClusters } from "../apply/reach.ts";
import { catalogueAction } from "../audit-actions.ts";
import type { Call } from "../call.ts";
import { confirmPreview } from "../resource-version.ts";
import { type Entry, entryNamed, entryView, standingsOf } from "./read.ts";

export interface ChangeInput {
  name: string;
  removeFromClusters?: boolean;
  dryRun?: boolean;
  previewDigest?: string;
}

export interface EntryChange {
  verb: "create" | "update" | "rollback";
  /** The new content, if there is any. */
  revision: EntryRevision | undefined;
  /** What a preview of the change stands for, besides its reach. */
  asked: unknown;
  warnings?: string[];
  /** Checks and writes all but the content, under the catalogue's lock. */
  write(tx: Repositories): Promise<void>;
}

interface Outcome {
  view: Omit<ChangedCatalogueEntry, "previews" | "warnings">;
  entry: Entry;
  /** The clusters in which something would happen, those that lose it first. */
  touched: ReachedCluster[];
}

function without(users: EntryUser[], others: EntryUser[]): EntryUser[] {
  const ids = new Set(others.map(({ id }) => id));
  return users.filter(({ id }) => !ids.has(id));
}

function sentence(start: string, users: EntryUser[]): string[] {
  return users.length === 0 ? [] : [`${start} ${namedClusters(users.map(({ name }) => name))}.`];
}

async function record(tx: Repositories, call: Call, input: ChangeInput, change: EntryChange): Promise<Outcome> {
  const { name } = input;
  await tx.catalogue.lock();
  const had = await tx.catalogue.users(name);
  await change.write(tx);
  if (change.revision) await reviseEntry(tx, name, change.revision);
  const has = await tx.catalogue.users(name);
  const [gained, lost] = [without(has, had), without(had, has)];
  const revised = change.revision ? without(has, gained) : [];
  const removal = sentence("Its objects are removed from", lost);
  // A preview's digest stands for exactly these clusters.
  const confirmed = input.removeFromClusters || input.previewDigest !== undefined;
  if (lost.length > 0 && !confirmed && !input.dryRun) {
    const remedy = "To confirm that, repeat this with --remove-from-clusters.";
    throw refuseField("removeFromClusters", `${removal} ${remedy}`, "conflict");
  }
  if (gained.length > 0) await tx.catalogue.requestFetch([name]);

  const entry = await entryNamed(tx, name);
  const view = entryView(entry, await standingsOf(tx, entry, has));
  const { title, description, policy, revision, chart, namespace } = view;
  const { replace = [], rolledBackTo = null } = change.revision ?? {};
  const reach = { clustersGained: gained.length, clustersLost: lost.length };
  const details = { title, description, policy, revision, chart, namespace, replace, rolledBackTo, ...reach };
  await tx.audit.record(call.actor, catalogueAction({ id: name, name }, change.verb, details));
  const clustersLost = lost.map((user) => user.name);
  const previewDigest = confirmPreview([name, revision, chart, clustersLost, change.asked], input.previewDigest);
  const consequences = [...removal, ...sentence("It is installed in", gained), ...sentence("It changes in", revised)];
  const touched = [
    ...lost.map((user) => ({ ...user, attached: false })),
    ...[...revised, ...gained].map((user) => ({ ...user, attached: true })),
  ];
  return { view: { ...view, clustersLost, consequences, previewDigest }, entry, touched };
}

/** A chart is rendered, and the clusters are asked, between transactions, so that no create waits for a worker. */
export async function changeEntry(call: Call, input: ChangeInput, wanted: EntryChange): Promise<ChangedCatalogueEntry> {
  const dryRun = input.dryRun ?? false;
  const attempt = (change: EntryChange, rehearse: boolean): Promise<Outcome> =>
    transactionOrDryRun(call.store, rehearse, (tx) => record(tx, call, input, change));
  const warnings = [...(wanted.warnings ?? [])];
  let { revision } = wanted;
  const rehearsed = revision?.source.chart && (await attempt(wanted, true));
  if (revision && rehearsed?.entry.bundle) {
    const { objectCount, ...checked } = await checkChart(call, rehearsed.entry.bundle, rehearsed.touched, null);
    warnings.push(...checked.warnings);
    revision = { ...revision, source: { ...revision.source, objectCount } };
  }
  const { view, entry, touched } = await attempt({ ...wanted, revision }, dryRun);
  if (!dryRun || entry.bundle === undefined) return { ...view, warnings, previews: [] };
  const sample = touched.slice(0, catalogueLimits.clustersPreviewed);
  if (sample.length < touched.length) warnings.push(`Of ${touched.length} clusters, ${sample.length} are previewed.`);
  return { ...view, warnings, previews: await previewsOf(call, entry.bundle, sample, null) };
}
