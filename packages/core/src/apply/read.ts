import type { EntryId } from "@airfield/db";
import {
  AirfieldError,
  type BundleRevisionView,
  type BundleView,
  badCursor,
  bundleRevisionView,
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
  requireAdmission,
  type SetStatus,
  setStatus,
  toPage,
  toView,
} from "@airfield/domain";
import type { Call } from "../call.ts";
import { type ClusterRef, findCluster } from "../clusters/find.ts";
import { authorize } from "../identity/index.ts";
import { bundleViews, contentOf } from "./view.ts";

export interface BundleRef {
  org: string;
  name: string;
}

export async function listBundles(call: Call, { org }: { org: string }): Promise<Page<BundleView>> {
  const { organization } = await authorize(call, org, "viewer");
  return { items: await bundleViews(call.store, organization.id), nextCursor: null };
}

export async function getBundle(call: Call, ref: BundleRef): Promise<BundleView> {
  const bundle = (await listBundles(call, ref)).items.find(({ name }) => name === ref.name);
  return orNotFound(bundle, "bundle", ref.name);
}

export async function listBundleRevisions(call: Call, ref: BundleRef): Promise<Page<BundleRevisionView>> {
  const revisions = await call.store.bundleRevisions.ofBundle((await getBundle(call, ref)).id);
  const items = revisions.map(({ source, authorName, ...rest }, index) =>
    toView(bundleRevisionView, { ...rest, ...contentOf(source), author: authorName, current: index === 0 }),
  );
  return { items, nextCursor: null };
}

export async function listSets(call: Call, ref: ClusterRef): Promise<Page<SetStatus>> {
  const { id, name, organizationId, asleepSince, status } = await findCluster(call, ref, "viewer");
  const sets = new Map((await call.store.applyJobs.find(id))?.sets.map((set) => [set.name, set]));
  // No worker reports on a cluster that does not run, so what waits for it is added here.
  if (asleepSince !== null || status.phase === "Suspended") {
    for (const bundle of await bundleViews(call.store, organizationId)) {
      const held = bundle.clusters.find(({ cluster, state }) => cluster === name && state === "held");
      const set = bundleSetName(bundle.name);
      if (held) sets.set(set, toView(setStatus, { ...held, name: set }));
    }
  }
  return { items: [...sets.values()], nextCursor: null };
}

function parseCursor(cursor: string): EntryId {
  const [, set, key] = /^(\S+) (.+)$/s.exec(Buffer.from(cursor, "base64url").toString()) ?? [];
  if (set === undefined || key === undefined || !isStorableText(set + key)) throw badCursor();
  return { set, key };
}

export async function listObjectResults(
  call: Call,
  input: ClusterRef & PageInput & { set?: string; failed?: boolean },
): Promise<Page<ObjectResult>> {
  const { id } = await findCluster(call, input, "viewer");
  const rows = await call.store.inventory.list(id, {
    set: input.set,
    states: input.failed ? objectState.options.filter(isFailure) : undefined,
    after: input.cursor ? parseCursor(input.cursor) : undefined,
    limit: input.limit + 1,
  });
  const page = toPage(rows, input.limit, ({ set, key }) => Buffer.from(`${set} ${key}`).toString("base64url"));
  return mapPage(page, (entry) => toView(objectResult, entry));
}

/** Checks for drift, and tries what failed, without waiting for the next round. */
export async function requestApply(call: Call, ref: ClusterRef): Promise<{ queued: true }> {
  const cluster = await findCluster(call, ref, "member");
  requireAdmission(await call.store.clusters.lifeOf(cluster), "connect", "have its objects checked");
  if (await call.jobs.enqueue("apply", cluster.id)) return { queued: true };
  throw new AirfieldError("unavailable", "The queue does not answer. Try again; if this lasts, tell the operator.");
}
