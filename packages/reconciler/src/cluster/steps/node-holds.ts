import type { HostnameRecord, NodeRecord } from "@airfield/db";
import { type ConditionReport, dependenceMessage, dependsOnFormerAuthority, dependsOnHostname } from "@airfield/domain";
import { observeNodes } from "../../tenant/observe-nodes.ts";
import { openTenant } from "../../tenant/open.ts";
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

/** Those of the expired names that no node depends on. The others stay served. */
export async function releasableHostnames(ctx: ClusterContext, expired: HostnameRecord[]): Promise<HostnameRecord[]> {
  const nodes = expired.every(({ forced }) => forced) ? [] : await currentNodes(ctx);
  return expired.filter(({ name, forced }) => {
    const dependents = forced ? [] : nodes.filter((node) => dependsOnHostname(node, name)).map(({ facts }) => facts);
    if (dependents.length > 0) ctx.holds.push(dependenceMessage(ctx.cluster, dependents, name));
    return dependents.length === 0;
  });
}

/** Why the rotation may not enter its last stage yet, if it may not. */
export async function authorityHold(ctx: ClusterContext): Promise<string | undefined> {
  const { cluster, vault, now } = ctx;
  if (cluster.rotation?.target !== "ca" || cluster.rotation.forced) return undefined;
  const dependents = (await currentNodes(ctx))
    .filter((node) => dependsOnFormerAuthority(node, cluster.rotation, vault.records, now))
    .map(({ facts }) => facts);
  if (dependents.length === 0) return undefined;
  const message = dependenceMessage(cluster, dependents, "the old CA");
  ctx.holds.push(message);
  return message;
}

/** Present only while something is held. */
export function holdCondition({ holds }: ClusterContext): ConditionReport[] {
  if (holds.length === 0) return [];
  return [{ type: "NodesMoved", status: "False", reason: "RetirementHeld", message: holds.join(" ") }];
}
