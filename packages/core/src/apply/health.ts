import type { ClusterHealth, InventoryEntry, ObjectHealth, Repositories, SetReport } from "@airfield/db";
import { type Health, hasHealth, type SetStatus } from "@airfield/domain";

/** Whatever a reader knows of a cluster. `unattended` is true while no worker runs. */
export type Outlook = ClusterHealth & { unattended: boolean };

/** By name: those of the organisation, or just the one with `id`. */
export async function outlooksOf(
  store: Repositories,
  { organizationId, id }: { organizationId: string; id?: string },
  unattended: boolean,
): Promise<Map<string, Outlook>> {
  const clusters = await store.health.ofClusters(organizationId, id);
  return new Map(clusters.map((cluster) => [cluster.name, { ...cluster, unattended }]));
}

const unknown = (message: string): Health => ({ state: "unknown", message });
const notChecked = unknown("It has not been checked yet.");

function outOfSight(outlook: Outlook | undefined): Health | undefined {
  if (outlook?.asleep) return unknown("The cluster is asleep.");
  if (!outlook?.serving) return unknown("The cluster is not ready.");
  if (outlook.unattended) return unknown("No worker is checking on the cluster.");
  const problem = outlook.report?.occasion === outlook.occasion ? outlook.report.problem : null;
  return problem === null ? undefined : unknown(problem);
}

/** Undefined if the set's objects have changed since, or the cluster has been away. */
function found(outlook: Outlook | undefined, set: SetReport | undefined): Health | undefined {
  if (!outlook?.report || outlook.report.occasion !== outlook.occasion) return undefined;
  return outlook.report.sets.find(({ name, stamp }) => name === set?.name && stamp === set.stamp)?.health;
}

/** `report` is the worker's on the set, unless that is of an earlier revision. */
export function healthOfSet(
  state: SetStatus["state"],
  report: SetReport | undefined,
  outlook: Outlook | undefined,
): Health {
  const hidden = outOfSight(outlook);
  if (hidden) return hidden;
  if (state === "applying") return { state: "progressing", message: "Its objects are being applied." };
  if (state === "removing") return { state: "progressing", message: "Its objects are being removed." };
  const health = found(outlook, report);
  const withheld = state === "held" && report?.total === 0;
  const whole = report !== undefined && state !== "failed" && !withheld && report.applied === report.total;
  if (!whole && health?.state !== "unhealthy") return unknown("It is not applied in full.");
  return health ?? notChecked;
}

/** `remark` is what the last check had to say of the object, if anything. */
export function healthOfObject(
  entry: InventoryEntry,
  remark: ObjectHealth | undefined,
  report: SetReport | undefined,
  outlook: Outlook | undefined,
): Health {
  if (!hasHealth(entry)) return unknown("");
  const hidden = outOfSight(outlook) ?? (found(outlook, report) ? undefined : notChecked);
  return hidden ?? { state: remark?.state ?? "healthy", message: remark?.message ?? "" };
}
