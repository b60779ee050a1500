import type { ClusterRecord } from "@airfield/db";
import {
  type ClusterSpec,
  isAirfieldError,
  minorsBetween,
  refuseField,
  refuseFields,
  type UpgradeObstacle,
  upgradeObstacles,
  versionStepFault,
} from "@airfield/domain";
import type { CoreServices } from "../call.ts";
import { refuseIfAsleep } from "../sleep/status.ts";
import { refuseIfTransferring } from "../transfers/admission.ts";

const field = "spec.version";

/** What a worker found in a cluster, before the transaction that changes its version. */
export interface Inspection {
  running: string;
  wanted: string;
  obstacles: UpgradeObstacle[];
}

export function runningVersion({ status, spec }: ClusterRecord): string {
  return status.version ?? spec.version;
}

export async function findObstacles(
  { jobs, store }: Pick<CoreServices, "jobs" | "store">,
  cluster: ClusterRecord,
  wanted: string,
): Promise<UpgradeObstacle[]> {
  try {
    refuseIfAsleep(cluster, "have it checked");
    return upgradeObstacles(await jobs.ask("gatherUpgradeEvidence", { clusterId: cluster.id }), wanted);
  } catch (error) {
    if (!isAirfieldError(error)) throw error;
    const nodes = (await store.nodes.ofCluster(cluster.id)).map(({ facts }) => facts);
    const message = `The cluster could not be checked for removed APIs. ${error.message}`;
    return [
      ...upgradeObstacles({ nodes, deprecatedApis: [] }, wanted),
      { reason: "NotChecked", message, forceable: true },
    ];
  }
}

/** A cluster that never ran has neither nodes nor clients. */
function needsInspection({ status, spec }: ClusterRecord, wanted: string): boolean {
  return status.version !== null && wanted !== spec.version && minorsBetween(status.version, wanted) === 1;
}

/** Asks a worker, so call it outside any transaction. */
export async function inspectUpgrade(
  services: Pick<CoreServices, "jobs" | "store">,
  cluster: ClusterRecord,
  wanted: string,
): Promise<Inspection | undefined> {
  if (!needsInspection(cluster, wanted)) return undefined;
  return { running: runningVersion(cluster), wanted, obstacles: await findObstacles(services, cluster, wanted) };
}

/** Clients may have stored objects that only the new version knows. */
function newVersionServes({ status, generation }: ClusterRecord): boolean {
  return status.upgrade?.stage === "switching" && status.failedGeneration !== generation;
}

/** Refuses a version that may not follow the running one. Returns what `force` overrode. */
export function admitVersion(
  cluster: ClusterRecord,
  { version }: ClusterSpec,
  inspection: Inspection | undefined,
  force: boolean,
): string[] {
  if (version === cluster.spec.version) return [];
  // The restore was checked against the version as it is.
  if (cluster.transfer?.kind !== "move") refuseIfTransferring(cluster);
  const running = runningVersion(cluster);
  const fault =
    versionStepFault(running, version) ??
    (newVersionServes(cluster) && versionStepFault(cluster.spec.version, version));
  if (fault) throw refuseField(field, fault);
  if (!needsInspection(cluster, version)) return [];
  if (inspection?.running !== running || inspection.wanted !== version) {
    throw refuseField(field, "The cluster's version changed while it was being checked. Try again.", "conflict");
  }
  const standing = inspection.obstacles.filter(({ forceable }) => !(force && forceable));
  if (standing.length === 0) return inspection.obstacles.map(({ message }) => message);
  const command = `airfield cluster upgrade ${cluster.name} --org ${cluster.organizationName} --force`;
  const override = ` An admin can override this with \`${command}\`.`;
  throw refuseFields(
    standing.map(({ message, forceable }) => ({ field, message: message + (forceable ? override : "") })),
    "conflict",
  );
}
