import type { AccountRecord, ClusterLife, Repositories } from "@airfield/db";
import {
  type ClusterSpec,
  conflict,
  describeSuspension,
  largerPlan,
  minorOf,
  type PlanView,
  type QuotaUse,
  refuseField,
  requireAdmission,
  specChanges,
  whyNoClusterFits,
} from "@airfield/domain";

function checkVersion({ name, limits: { versions } }: PlanView, version: string): void {
  if (versions === null || versions.includes(minorOf(version))) return;
  const cause = `Plan ${name} does not include Kubernetes ${minorOf(version)}.`;
  throw refuseField("spec.version", `${cause} Use ${versions.join(" or ")}, ${largerPlan}`, "conflict");
}

function checkReplicas({ name, limits }: PlanView, used: QuotaUse, added: number): void {
  if (limits.replicas === null || added <= 0 || used.replicas + added <= limits.replicas) return;
  const cause = `The replica quota of plan ${name} is ${limits.replicas}, and this would make ${used.replicas + added}.`;
  throw refuseField("spec.replicas", `${cause} Use fewer, ${largerPlan}`, "conflict");
}

/** The caller holds the organisation's lock, and has not yet inserted the cluster. */
export async function admitCluster(tx: Repositories, account: AccountRecord, spec: ClusterSpec): Promise<void> {
  const { organizationId, plan } = account;
  const suspended = describeSuspension(account);
  if (suspended) throw conflict(suspended);
  if (plan === null) return;
  const used = await tx.accounts.quotaUse(organizationId);
  const full = whyNoClusterFits(plan, used);
  if (full?.field === "") throw conflict(full.message);
  checkVersion(plan, spec.version);
  if (full) throw refuseField(full.field, full.message, "conflict");
  checkReplicas(plan, used, spec.replicas);
}

/** The caller holds the organisation's lock. Only growth is judged, so a cluster above its plan can still be mended. */
export async function admitChange(tx: Repositories, cluster: ClusterLife, spec: ClusterSpec): Promise<void> {
  const account = await tx.accounts.get(cluster.organizationId);
  const fields = specChanges(cluster.spec, spec).map(({ field }) => field);
  // Deletion works during a suspension, and so must lifting its protection.
  if (fields.length > 0 && fields.every((field) => field.startsWith("spec.deletion."))) return;
  requireAdmission(cluster, "update");
  if (account.plan === null) return;
  if (minorOf(spec.version) !== minorOf(cluster.spec.version)) checkVersion(account.plan, spec.version);
  const added = spec.replicas - Math.max(cluster.spec.replicas, cluster.lastGoodSpec?.replicas ?? 0);
  checkReplicas(account.plan, await tx.accounts.quotaUse(cluster.organizationId), added);
}
