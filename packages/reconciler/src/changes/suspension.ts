import type { AccountChange, HeldCluster, OrganizationRecord, Repositories } from "@airfield/db";
import type { Actor, SuspensionSource } from "@airfield/domain";
import { organizationAction } from "./actions.ts";

/** With these locks, a reconcile either commits first and has its meter stopped here, or sees the suspension. */
async function lockAndRequeue(tx: Repositories, organizationId: string): Promise<HeldCluster[]> {
  const clusters = await tx.clusters.lockAll(organizationId);
  await tx.schedule.requeue(...clusters.map(({ id }) => id));
  return clusters;
}

/** The caller holds the organisation's lock. The sweep takes the requeued clusters from there. */
export async function imposeSuspension(
  tx: Repositories,
  actor: Actor,
  organization: OrganizationRecord,
  { source, reason }: { source: SuspensionSource; reason: string },
): Promise<void> {
  const { id, slug } = organization;
  const before = await tx.accounts.get(id);
  if (before[`${source}Suspension`] === reason) return;
  const change: AccountChange = { [`${source}Suspension`]: reason };
  const stopped = before.suspension === null ? await lockAndRequeue(tx, id) : [];
  if (before.suspension === null) change.suspendedAt = await tx.meters.stop(id);
  await tx.accounts.update(id, change);
  const details = { source, reason };
  await tx.audit.record(actor, { ...organizationAction(organization, "suspend"), details });
  await tx.events.append(id, "organization.suspended", `Suspended: ${reason}`, { organizationName: slug, ...details });
  const message = `Stopped, since the organisation is suspended: ${reason}`;
  await tx.events.appendForClusters(id, stopped, "cluster.suspended", message, { reason });
}

/** Lifts one source's suspension, or with none named all. The caller holds the organisation's lock. */
export async function liftSuspension(
  tx: Repositories,
  actor: Actor,
  organization: OrganizationRecord,
  source: SuspensionSource | undefined,
): Promise<void> {
  const { id, slug } = organization;
  const held = (await tx.accounts.get(id)).suspension?.sources ?? [];
  const sources = held.filter((one) => one === (source ?? one));
  if (sources.length === 0) return;
  const change: AccountChange = Object.fromEntries(sources.map((one) => [`${one}Suspension`, null]));
  await tx.audit.record(actor, { ...organizationAction(organization, "resume"), details: { sources } });
  if (sources.length < held.length) return tx.accounts.update(id, change);
  await lockAndRequeue(tx, id);
  await tx.accounts.update(id, { ...change, suspendedAt: null });
  await tx.events.append(id, "organization.resumed", "The suspension is over.", { organizationName: slug });
}
