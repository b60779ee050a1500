import { isDeepStrictEqual } from "node:util";
import { clusterInfoRef } from "@airfield/controlplane";
import type { CredentialRecord, NodeRecord, Repositories } from "@airfield/db";
import type { TenantApi } from "@airfield/k8s";
import type { ReconcilerServices } from "../ports.ts";
import { bootstrapOf, enrolmentOf, fromKubelets, requestKind } from "./enrolment.ts";
import { readNodes } from "./read-nodes.ts";

const unknown = { endpoint: null, authorityId: null, enrolledAt: null };

export async function clusterAuthorities(store: Repositories, clusterId: string): Promise<CredentialRecord[]> {
  return (await store.credentials.ofCluster(clusterId)).filter(({ name }) => name === "cluster-ca");
}

function byName(nodes: NodeRecord[]): Map<string, NodeRecord> {
  return new Map(nodes.map((node) => [node.facts.name, node]));
}

/** The nodes as they are now. Writes nothing. */
export async function observeNodes(store: Repositories, clusterId: string, tenant: TenantApi): Promise<NodeRecord[]> {
  const nodes = await readNodes(tenant);
  if (nodes.length === 0) return [];
  const [requests, clusterInfo, tokens, authorities, stored] = await Promise.all([
    tenant.list(requestKind, fromKubelets),
    tenant.read(clusterInfoRef),
    store.joinTokens.ofCluster(clusterId),
    clusterAuthorities(store, clusterId),
    store.nodes.ofCluster(clusterId).then(byName),
  ]);
  const bootstraps = requests.flatMap((request) => bootstrapOf(request) ?? []);
  const newest = new Map(bootstraps.sort((a, b) => +a.at - +b.at).map((entry) => [entry.nodeName, entry]));
  return nodes.map((facts) => {
    // Kubernetes deletes a granted request after an hour, so what was concluded from it is kept.
    const known = stored.get(facts.name) ?? unknown;
    const bootstrap = newest.get(facts.name);
    const isNews = bootstrap !== undefined && bootstrap.at > (known.enrolledAt ?? new Date(0));
    return { ...(isNews ? enrolmentOf(bootstrap, { clusterInfo, tokens, authorities }) : known), facts };
  });
}

function difference(stored: NodeRecord[], observed: NodeRecord[]): { stale: string[]; fresh: NodeRecord[] } {
  const [before, after] = [byName(stored), byName(observed)];
  return {
    stale: [...before].flatMap(([name, node]) => (isDeepStrictEqual(node, after.get(name)) ? [] : [name])),
    fresh: observed.filter((node) => !isDeepStrictEqual(node, before.get(node.facts.name))),
  };
}

/** Brings the stored copy up to date. It needs no lease: it is a view, and every writer reads again after a change. */
export async function syncNodes({ store }: ReconcilerServices, clusterId: string, tenant: TenantApi): Promise<void> {
  const observed = await observeNodes(store, clusterId, tenant);
  const first = difference(await store.nodes.ofCluster(clusterId), observed);
  if (first.stale.length + first.fresh.length === 0) return;
  await store.transaction(async (tx) => {
    const cluster = await tx.clusters.lock(clusterId);
    if (cluster?.deletionRequestedAt !== null) return;
    const { stale, fresh } = difference(await tx.nodes.ofCluster(clusterId), observed);
    await tx.nodes.remove(clusterId, stale);
    await tx.nodes.add(cluster, fresh);
    const retiring = cluster.rotation !== null || cluster.hostnames.some(({ retiresAt }) => retiresAt !== null);
    if (retiring) await tx.schedule.requeue(clusterId);
  });
}
