import type { ClusterRecord, Repositories } from "@airfield/db";
import { type Actor, isIpAddress, orNotFound, refuseField } from "@airfield/domain";
import type { Call } from "../call.ts";
import { requireOperator } from "../identity/index.ts";
import { clusterAction } from "./find.ts";
import { parseHostname } from "./hostnames.ts";

/** At once, and whatever the cluster's state: one that is broken or suspended would never let go by itself. */
async function takeFrom(
  tx: Repositories,
  actor: Actor,
  cluster: ClusterRecord,
  hostname: string,
  reason: string,
): Promise<void> {
  const { id, spec, generation } = cluster;
  await tx.hostnames.retire(id, hostname, tx.clock.now());
  await tx.hostnames.release(id, [hostname]);
  if (spec.endpoint.hostname === hostname) {
    const endpoint = { ...spec.endpoint, hostname: null, port: null };
    await tx.clusters.update(id, { spec: { ...spec, endpoint }, generation: generation + 1 });
  }
  await tx.schedule.requeue(id);
  await tx.audit.record(actor, clusterAction(cluster, "cluster.take_hostname", { hostname, reason }));
  const message = `The operator gave ${hostname} to another organisation: ${reason}`;
  await tx.events.appendForCluster(cluster, "cluster.hostname_retired", message, { hostnames: [hostname] });
}

/** Keeps a name for one organisation, and takes it from a cluster of any other. It is safe to repeat. */
export async function assignHostname(
  call: Call,
  { org, reason, ...input }: { hostname: string; org: string; reason: string },
): Promise<{ hostname: string; org: string; takenFrom: { org: string; name: string } | null }> {
  requireOperator(call);
  const { store, actor } = call;
  const hostname = parseHostname(input.hostname);
  if (isIpAddress(hostname)) throw refuseField("hostname", "An address belongs to no one. Give a DNS name.");
  const { id: organizationId } = orNotFound(await store.organizations.findBySlug(org), "organisation", org);
  // Apart from the rest, since a claim locks its cluster before the name. Nobody else can claim the name after this.
  const holder = await store.transaction(async (tx) => {
    const holder = await tx.hostnames.assign(hostname, organizationId);
    if (holder?.isDefault) throw refuseField("hostname", `${hostname} is a cluster's default name, which it keeps.`);
    const target = { kind: "hostname", id: hostname, name: hostname };
    await tx.audit.record(actor, { organizationId, action: "hostname.assign", target, details: { reason } });
    return holder;
  });
  if (holder === undefined || holder.cluster.organizationId === organizationId)
    return { hostname, org, takenFrom: null };
  const takenFrom = await store.transaction(async (tx) => {
    await tx.organizations.lock(holder.cluster.organizationId);
    const cluster = await tx.clusters.lock(holder.clusterId);
    if (!cluster?.hostnames.some(({ name }) => name === hostname)) return null;
    await takeFrom(tx, actor, cluster, hostname, reason);
    return { org: cluster.organizationName, name: cluster.name };
  });
  void call.jobs.enqueue("provision", holder.clusterId);
  return { hostname, org, takenFrom };
}
