import type { ClusterRecord, Repositories } from "@airfield/db";
import {
  addSeconds,
  type ClusterView,
  canonicalName,
  capabilitiesOf,
  errorMessage,
  isIpAddress,
  notFound,
  refuseField,
} from "@airfield/domain";
import type { Call } from "../call.ts";
import { type ClusterRef, changeCluster, clusterAction } from "./find.ts";
import { refuseIfNodesDepend } from "./nodes.ts";

const field = "spec.endpoint.hostname";
const formerHostnameLimit = 16;

function refuseReserved(call: Call, cluster: ClusterRecord, hostname: string): void {
  // A region's proxy may serve the portal too, and would hand its visitors to this cluster.
  if (
    capabilitiesOf(cluster.region).mayRoutePortal &&
    hostname === new URL(call.settings.AIRFIELD_PUBLIC_URL).hostname
  ) {
    throw refuseField(field, `${hostname} is the portal's own name. Choose another.`, "conflict");
  }
  // Default names are `<cluster id>.<base domain>`; a name of that shape could be taken before its cluster gets it.
  const base = call.settings.AIRFIELD_BASE_DOMAIN;
  const [label = "", ...parent] = hostname.split(".");
  if (parent.join(".") === base && /^c[a-z0-9]{19}$/.test(label) && label !== cluster.id) {
    throw refuseField(field, `${hostname} has the form of another cluster's default name. Choose another.`, "conflict");
  }
}

async function claim(call: Call, tx: Repositories, cluster: ClusterRecord, hostname: string): Promise<void> {
  refuseReserved(call, cluster, hostname);
  const foreign = `${hostname} belongs to another organisation. Choose another hostname, or if the domain is yours, ask the operator to assign it to you.`;
  const assignee = await tx.hostnames.holdAssignee(hostname);
  if (assignee !== undefined && assignee !== cluster.organizationId) throw refuseField(field, foreign, "conflict");
  const holder = await tx.hostnames.claim(hostname, cluster.id);
  if (holder === undefined) return;
  if (holder.cluster.organizationId !== cluster.organizationId) throw refuseField(field, foreign, "conflict");
  const remedy = holder.retiresAt ? "End its grace period there first." : "A hostname leads to one cluster.";
  throw refuseField(field, `${hostname} belongs to cluster ${holder.cluster.name}. ${remedy}`, "conflict");
}

/** Claims the new name and starts the old one's grace period. An address is never routed by name, so is not claimed. */
export async function moveHostname(
  call: Call,
  tx: Repositories,
  cluster: ClusterRecord,
  from: string | null,
  to: string | null,
): Promise<void> {
  if (from === to) return;
  if (cluster.hostnames.filter(({ name, retiresAt }) => retiresAt && name !== to).length >= formerHostnameLimit) {
    throw refuseField(field, `${formerHostnameLimit} former hostnames still work. End the grace period of one first.`);
  }
  if (to !== null && !isIpAddress(to)) await claim(call, tx, cluster, to);
  if (from === null) return;
  await tx.hostnames.retire(cluster.id, from, addSeconds(call.clock.now(), call.settings.AIRFIELD_HOSTNAME_GRACE));
}

export function parseHostname(text: string): string {
  try {
    return canonicalName(text);
  } catch (error) {
    throw refuseField("hostname", errorMessage(error));
  }
}

export function endHostnameGrace(
  call: Call,
  input: ClusterRef & { hostname: string; force?: boolean },
): Promise<ClusterView> {
  const { force = false } = input;
  return changeCluster(call, input, { role: "member", intent: "use" }, async (tx, cluster) => {
    const hostname = parseHostname(input.hostname);
    if (!cluster.hostnames.some(({ name, retiresAt }) => name === hostname && retiresAt !== null)) {
      throw notFound("former hostname", hostname);
    }
    if (!force) await refuseIfNodesDepend(tx, cluster, hostname, (node) => node.formerHostnames.includes(hostname));
    // The worker frees the name once its route is gone, so two clusters never route it at once.
    await tx.hostnames.retire(cluster.id, hostname, call.clock.now(), force);
    await tx.audit.record(call.actor, clusterAction(cluster, "cluster.end_hostname_grace", { hostname, force }));
    return "changed";
  });
}
