import type { ClusterRecord, NodeRecord, Repositories } from "@airfield/db";
import {
  conflict,
  dependenceMessage,
  dependsOnFormerAuthority,
  dependsOnHostname,
  type NodeView,
  type Page,
  type PageInput,
  toPage,
} from "@airfield/domain";
import type { Call } from "../call.ts";
import { type ClusterRef, findCluster } from "./find.ts";

async function viewsOf(store: Repositories, cluster: ClusterRecord, nodes: NodeRecord[]): Promise<NodeView[]> {
  const keys = cluster.rotation === null ? [] : await store.credentials.ofCluster(cluster.id);
  const former = cluster.hostnames.flatMap(({ name, retiresAt }) => (retiresAt === null ? [] : [name]));
  const now = store.clock.now();
  return nodes.map((node) => ({
    ...node.facts,
    endpoint: node.endpoint,
    dependsOn: {
      formerAuthority: dependsOnFormerAuthority(node, cluster.rotation, keys, now),
      formerHostnames: former.filter((hostname) => dependsOnHostname(node, hostname)),
    },
  }));
}

export async function listNodes(call: Call, input: ClusterRef & PageInput): Promise<Page<NodeView>> {
  const cluster = await findCluster(call, input, "viewer");
  const nodes = await call.store.nodes.ofCluster(cluster.id, { after: input.cursor, limit: input.limit + 1 });
  return toPage(await viewsOf(call.store, cluster, nodes), input.limit, ({ name }) => name);
}

/** Refuses to retire `what` while any node `depends` on it. */
export async function refuseIfNodesDepend(
  tx: Repositories,
  cluster: ClusterRecord,
  what: string,
  depends: (dependsOn: NodeView["dependsOn"]) => boolean,
): Promise<void> {
  const nodes = await viewsOf(tx, cluster, await tx.nodes.ofCluster(cluster.id));
  const dependents = nodes.filter(({ dependsOn }) => depends(dependsOn));
  if (dependents.length > 0) throw conflict(dependenceMessage(cluster, dependents, what));
}
