import type { EntryId } from "@airfield/db";
import {
  type BundleRevisionView,
  type BundleView,
  badCursor,
  bundleSetName,
  isFailure,
  isStorableText,
  mapPage,
  type ObjectResult,
  objectResult,
  objectState,
  orNotFound,
  type Page,
  type PageInput,
  type SetStatus,
  setStatus,
  toPage,
  toView,
} from "@airfield/domain";
import type { Call } from "../call.ts";
import { type ClusterRef, findCluster } from "../clusters/find.ts";
import { statusIsStale } from "../clusters/staleness.ts";
import { authorize } from "../identity/index.ts";
import { entrySets } from "./entry-sets.ts";
import { healthOfObject, healthOfSet, outlooksOf } from "./health.ts";
import { revisionViews } from "./revisions.ts";
import { bundleViews } from "./view.ts";

export interface BundleRef {
  org: string;
  name: string;
}

interface Following {
  /** Someone waits, so health is checked again for their next read. */
  follow?: boolean | undefined;
}

function awaitsHealth({ state, health }: Omit<SetStatus, "name">): boolean {
  return state === "applied" && health.state !== "healthy";
}

export async function listBundles(call: Call, { org }: { org: string }): Promise<Page<BundleView>> {
  const { organization } = await authorize(call, org, "viewer");
  return { items: await bundleViews(call.store, organization.id, await statusIsStale(call)), nextCursor: null };
}

export async function getBundle(call: Call, ref: BundleRef & Following): Promise<BundleView> {
  const { organization } = await authorize(call, ref.org, "viewer");
  const bundles = await bundleViews(call.store, organization.id, await statusIsStale(call));
  const bundle = orNotFound(
    bundles.find(({ name }) => name === ref.name),
    "bundle",
    ref.name,
  );
  const awaited = new Set(ref.follow ? bundle.clusters.filter(awaitsHealth).map(({ cluster }) => cluster) : []);
  if (awaited.size > 0) {
    const clusters = await call.store.health.ofClusters(organization.id);
    void call.jobs.enqueue("health", ...clusters.filter(({ name }) => awaited.has(name)).map(({ id }) => id));
  }
  return bundle;
}

export async function listBundleRevisions(call: Call, ref: BundleRef): Promise<Page<BundleRevisionView>> {
  return { items: await revisionViews(call.store, (await getBundle(call, ref)).id), nextCursor: null };
}

export async function listSets(
  call: Call,
  ref: ClusterRef & Following,
): Promise<Page<SetStatus> & { checked: number }> {
  const cluster = await findCluster(call, ref, "viewer");
  const [job, unattended] = await Promise.all([call.store.applyJobs.find(cluster.id), statusIsStale(call)]);
  const outlook = (await outlooksOf(call.store, cluster, unattended)).get(cluster.name);
  const sets = new Map(
    job?.sets.map((set) => [set.name, toView(setStatus, { ...set, health: healthOfSet(set.state, set, outlook) })]),
  );
  // A bundle knows of the changes that no worker has reported on, as in a cluster that does not run.
  for (const bundle of await bundleViews(call.store, cluster.organizationId, unattended)) {
    const standing = bundle.clusters.find((each) => each.cluster === cluster.name);
    const name = bundleSetName(bundle.name);
    if (standing) sets.set(name, toView(setStatus, { ...standing, name }));
  }
  for (const set of await entrySets(call.store, cluster, job?.sets ?? [], outlook)) sets.set(set.name, set);
  const items = [...sets.values()];
  if (ref.follow && items.some(awaitsHealth)) void call.jobs.enqueue("health", cluster.id);
  return { items, nextCursor: null, checked: job?.checksDone ?? 0 };
}

function parseCursor(cursor: string): EntryId {
  const [, set, key] = /^(\S+) (.+)$/s.exec(Buffer.from(cursor, "base64url").toString()) ?? [];
  if (set === undefined || key === undefined || !isStorableText(set + key)) throw badCursor();
  return { set, key };
}

export async function listObjectResults(
  call: Call,
  input: ClusterRef & PageInput & { set?: string; failed?: boolean; ailing?: boolean },
): Promise<Page<ObjectResult>> {
  const cluster = await findCluster(call, input, "viewer");
  const remarked = await call.store.health.ofObjects(cluster.id);
  const rows = await call.store.inventory.list(cluster.id, {
    set: input.set,
    states: input.failed || input.ailing ? objectState.options.filter(isFailure) : undefined,
    also: input.ailing ? remarked.filter(({ state }) => state !== "healthy") : undefined,
    after: input.cursor ? parseCursor(input.cursor) : undefined,
    limit: input.limit + 1,
  });
  const page = toPage(rows, input.limit, ({ set, key }) => Buffer.from(`${set} ${key}`).toString("base64url"));
  const job = await call.store.applyJobs.find(cluster.id);
  const outlook = (await outlooksOf(call.store, cluster, await statusIsStale(call))).get(cluster.name);
  const remarks = Map.groupBy(remarked, ({ key }) => key);
  return mapPage(page, (entry) => {
    const remark = remarks.get(entry.key)?.find(({ set }) => set === entry.set);
    const report = job?.sets.find(({ name }) => name === entry.set);
    return toView(objectResult, {
      replaceable: false,
      helmHook: false,
      ...entry,
      health: healthOfObject(entry, remark, report, outlook),
    });
  });
}
