import type { ClusterFilter, ClusterRecord } from "@airfield/db";
import { badCursor, type ClusterView, mapPage, type Page, type PageInput, type Phase, toPage } from "@airfield/domain";
import type { Call } from "../call.ts";
import { authorize, requireOperator } from "../identity/index.ts";
import { type ClusterRef, findCluster } from "./find.ts";
import { statusIsStale } from "./staleness.ts";
import { viewAsRead } from "./view.ts";

export interface ClusterSearch extends PageInput {
  search?: string;
  phase?: Phase;
}

function parseCursor(cursor: string): { name: string; id: string } {
  const [, name, id] = /^([a-z0-9-]+)\.([a-z0-9]{20})$/.exec(cursor) ?? [];
  if (name === undefined || id === undefined) throw badCursor();
  return { name, id };
}

export async function pageOfClusters(call: Call, filter: ClusterFilter, page: PageInput): Promise<Page<ClusterRecord>> {
  const rows = await call.store.clusters.list(
    filter,
    page.limit + 1,
    page.cursor ? parseCursor(page.cursor) : undefined,
  );
  return toPage(rows, page.limit, ({ name, id }) => `${name}.${id}`);
}

export async function getCluster(call: Call, ref: ClusterRef): Promise<ClusterView> {
  return viewAsRead(...(await Promise.all([findCluster(call, ref, "viewer"), statusIsStale(call)])));
}

export async function listClusters(call: Call, input: ClusterSearch & { org: string }): Promise<Page<ClusterView>> {
  const { organization } = await authorize(call, input.org, "viewer");
  const filter = { organizationId: organization.id, search: input.search, phase: input.phase };
  const [page, stale] = await Promise.all([pageOfClusters(call, filter, input), statusIsStale(call)]);
  return mapPage(page, (cluster) => viewAsRead(cluster, stale));
}

export async function listAllClusters(call: Call, input: ClusterSearch): Promise<Page<ClusterView & { org: string }>> {
  requireOperator(call);
  const filter = { search: input.search, phase: input.phase };
  const [page, stale] = await Promise.all([pageOfClusters(call, filter, input), statusIsStale(call)]);
  return mapPage(page, (cluster) => ({ ...viewAsRead(cluster, stale), org: cluster.organizationName }));
}
