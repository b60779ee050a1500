import type { ProbeTarget, Repositories } from "@airfield/db";
import { addSeconds, isRecent, laterOf, type OpenSpan, type OutageReason } from "@airfield/domain";

/** Falling asleep and waking take a moment without an API server, which the tenant has asked for. */
const sleepChangeSeconds = 60;

/** When the cluster ought to have served, since the last round. */
export function owedService({ metered, asleepSince, wokenAt, inOutage }: ProbeTarget, at: Date): OpenSpan[] {
  const leaving = asleepSince !== null && !inOutage && addSeconds(asleepSince, sleepChangeSeconds) > at;
  const overdue = wokenAt && new Date(Math.floor(wokenAt.getTime() / 1000 + sleepChangeSeconds) * 1000);
  return [
    ...metered.map(({ from, to }) => ({ from, to: to ?? (leaving ? asleepSince : null) })),
    ...(overdue && overdue < at ? [{ from: overdue, to: null }] : []),
  ];
}

/** Nothing is known of the cluster's service after this. */
export function unaccountedFrom(target: ProbeTarget, at: Date): Date {
  return laterOf(target.since, owedService(target, at)[0]?.from ?? at);
}

/**
 * For a reconcile that sees the last API server go, or the first come back, and so catches what is too short for the
 * probes. After a break in the probes it leaves the matter to them, since they read the runtime's record of that time.
 */
export async function noteService(
  tx: Repositories,
  cluster: { id: string; organizationId: string },
  state: "serving" | OutageReason,
): Promise<void> {
  const { now } = await tx.accounts.lock(cluster.organizationId);
  const [target] = await tx.probes.targets(cluster.id);
  if (target === undefined || !owedService(target, now).some(({ to }) => to === null)) return;
  const from = unaccountedFrom(target, now);
  if (!isRecent(from, now)) return;
  if (state === "serving") return tx.outages.end(cluster.organizationId, cluster.id, laterOf(from, now));
  if (target.inOutage) return;
  await tx.outages.record(target, {
    from: state === "Restarting" ? laterOf(from, now) : from,
    to: null,
    reason: state,
  });
}

/** The caller holds the cluster's row. The first time, `cluster.ready` says so. */
export async function meterControlPlane(
  tx: Repositories,
  cluster: { id: string; name: string; organizationId: string; firstReadyAt: Date | null },
  replicas: number,
  since?: Date,
): Promise<void> {
  const { started } = await tx.meters.run(cluster, replicas, since);
  if (started && cluster.firstReadyAt)
    await tx.events.appendForCluster(cluster, "cluster.resumed", "The control plane is serving again.");
}
