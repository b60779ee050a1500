import type { HostnameRecord, NodeRecord } from "@airfield/db";
import { type ConditionReport, dependenceMessage, dependsOnFormerAuthority, dependsOnHostname } from "@airfield/domain";
import type { ProvisionPass } from "../provisioning/provision-pass.ts";
import { openTenant } from "../tenant.ts";
import { observeNodes } from "./observe.ts";

/** Asks the cluster, since a node may have joined a moment ago. One that does not answer is judged by the stored copy. */
async function currentNodes({ services, cluster, log }: ProvisionPass): Promise<NodeRecord[]> {
  try {
    const tenant = await openTenant(services, cluster, { timeoutMs: 3000 });
    return await observeNodes(services.store, cluster.id, tenant).finally(() => tenant.close());
  } catch (error) {
    log.debug({ error }, "using the stored nodes");
    return services.store.nodes.ofCluster(cluster.id);
  }
}

/** Those of the expired names that no node depends on. The others stay served. */
export async function releasableHostnames(pass: ProvisionPass, expired: HostnameRecord[]): Promise<HostnameRecord[]> {
  const nodes = expired.every(({ forced }) => forced) ? [] : await currentNodes(pass);
  return expired.filter(({ name, forced }) => {
    const dependents = forced ? [] : nodes.filter((node) => dependsOnHostname(node, name)).map(({ facts }) => facts);
    if (dependents.length > 0) pass.holds.push(dependenceMessage(pass.cluster, dependents, name));
    return dependents.length === 0;
  });
}

/** Why the rotation may not enter its last stage yet, if it may not. */
export async function authorityHold(pass: ProvisionPass): Promise<string | undefined> {
  const { cluster, vault, now } = pass;
  if (cluster.rotation?.target !== "ca" || cluster.rotation.forced) return undefined;
  const dependents = (await currentNodes(pass))
    .filter((node) => dependsOnFormerAuthority(node, cluster.rotation, vault.records, now))
    .map(({ facts }) => facts);
  if (dependents.length === 0) return undefined;
  const message = dependenceMessage(cluster, dependents, "the old CA");
  pass.holds.push(message);
  return message;
}

/** Present only while something is held. */
export function holdCondition({ holds }: ProvisionPass): ConditionReport[] {
  if (holds.length === 0) return [];
  return [{ type: "NodesMoved", status: "False", reason: "RetirementHeld", message: holds.join(" ") }];
}
