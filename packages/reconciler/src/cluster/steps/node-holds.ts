import type { HostnameRecord, NodeRecord } from "@airfield/db";
import { dependenceMessage, dependsOnFormerAuthority, dependsOnHostname } from "@airfield/domain";
import { observeNodes } from "../../tenant/observe-nodes.ts";
import { openTenant } from "../../tenant/open.ts";
import type { Vault } from "../../tenant/vault.ts";
import type { ClusterContext } from "../context.ts";

/** Asks the cluster, since a node may have joined a moment ago. One that does not answer is judged by the stored copy. */
async function currentNodes({ services, cluster, log }: ClusterContext): Promise<NodeRecord[]> {
  try {
    const tenant = await openTenant(services, cluster, { timeoutMs: 3000 });
    return await observeNodes(services.store, cluster.id, tenant).finally(() => tenant.close());
  } catch (error) {
    log.debug({ error }, "using the stored nodes");
    return services.store.nodes.ofCluster(cluster.id);
  }
}

/** Why each of the expired names that a node depends on stays served. */
export async function heldHostnames(ctx: ClusterContext, expired: HostnameRecord[]): Promise<Map<string, string>> {
  const unforced = expired.filter(({ forced }) => !forced);
  const nodes = unforced.length === 0 ? [] : await currentNodes(ctx);
  return new Map(
    unforced.flatMap(({ name }) => {
      const dependents = nodes.filter((node) => dependsOnHostname(node, name)).map(({ facts }) => facts);
      return dependents.length === 0 ? [] : [[name, dependenceMessage(ctx.cluster, dependents, name)] as const];
    }),
  );
}

/** Why the rotation may not enter its last stage yet, if it may not. */
export async function authorityHold(ctx: ClusterContext, vault: Vault): Promise<string | undefined> {
  const { cluster, now } = ctx;
  if (cluster.rotation?.target !== "ca" || cluster.rotation.forced) return undefined;
  const dependents = (await currentNodes(ctx))
    .filter((node) => dependsOnFormerAuthority(node, cluster.rotation, vault.records, now))
    .map(({ facts }) => facts);
  return dependents.length === 0 ? undefined : dependenceMessage(cluster, dependents, "the old CA");
}
