import type { BackupRecord, ClusterLife, ClusterRecord, Repositories, TransferChange } from "@airfield/db";
import {
  type ClusterSpec,
  type ClusterView,
  conflict,
  formatBytes,
  immutableFieldIssues,
  patchClusterSpec,
  refuseField,
  refuseFields,
  restoreVersionFault,
} from "@airfield/domain";
import { admitChange, refuseBadSettings, runningVersion } from "@airfield/reconciler/changes";
import type { Call } from "../call.ts";
import { insertCluster } from "../clusters/create.ts";
import { type ClusterRef, changeCluster, clusterAction } from "../clusters/find.ts";
import { viewOf } from "../clusters/view.ts";
import { authorize, lockForCreation } from "../identity/index.ts";
import { cancelTransfer, leaving } from "../transfers/admission.ts";
import { type BackupRef, ownBackup } from "./backups.ts";

type CompleteBackup = BackupRecord & { spec: ClusterSpec };

async function lockComplete(tx: Repositories, organizationId: string, id: string): Promise<CompleteBackup> {
  const { spec, ...backup } = ownBackup(await tx.backups.lock(id), organizationId, id);
  if (backup.state === "completed" && spec !== null) return { ...backup, spec };
  const state = backup.state === "failed" ? "failed" : "is not complete yet";
  throw conflict(`Backup ${id} ${state}, so it cannot be restored.`);
}

async function versionChange(
  tx: Repositories,
  cluster: ClusterLife,
  { spec: { version } }: CompleteBackup,
  useBackupVersion: boolean,
): Promise<TransferChange> {
  const running = runningVersion(cluster);
  if (!useBackupVersion) {
    const fault = restoreVersionFault(version, running) ?? restoreVersionFault(version, cluster.spec.version);
    if (fault === undefined) return {};
    const remedy = "Take the cluster to that version with --backup-version, or restore as a new cluster.";
    throw refuseField("backupId", `${fault} ${remedy}`, "conflict");
  }
  if (version === running && version === cluster.spec.version) return {};
  const { spec } = patchClusterSpec(cluster.spec, { version });
  refuseBadSettings(spec);
  await admitChange(tx, cluster, spec);
  return { fromVersion: running, toVersion: version };
}

async function announce(call: Call, tx: Repositories, cluster: ClusterRecord, backup: BackupRecord): Promise<void> {
  const details = { backupId: backup.id, sourceClusterId: backup.clusterId };
  await tx.audit.record(call.actor, clusterAction(cluster, "cluster.restore", details));
  const message = `${call.actor.name} started a restore from backup ${backup.id}.`;
  await tx.events.appendForCluster(cluster, "cluster.restore_started", message, details);
}

export function restoreCluster(
  call: Call,
  input: ClusterRef & { backupId: string; useBackupVersion?: boolean },
): Promise<ClusterView> {
  return changeCluster(call, input, { role: "member", intent: "restore" }, async (tx, cluster) => {
    const backup = await lockComplete(tx, cluster.organizationId, input.backupId);
    if (backup.clusterId !== cluster.id) {
      const cause = `It was taken of another cluster (${backup.clusterName}, ${backup.clusterId}).`;
      throw refuseField("backupId", `${cause} Restore it as a new cluster.`, "conflict");
    }
    const versions = await versionChange(tx, cluster, backup, input.useBackupVersion ?? false);
    const source = leaving(await tx.placements.activeFor(cluster.id));
    await tx.transfers.begin(cluster, {
      kind: "restore",
      phase: "checking",
      backupId: backup.id,
      ...source,
      ...versions,
    });
    await announce(call, tx, cluster, backup);
    return "changed";
  });
}

/** The original's settings, without what can only belong to one cluster. */
async function specOfCopy(tx: Repositories, backup: CompleteBackup, patch: unknown): Promise<ClusterSpec> {
  const { spec: original, regionId } = backup;
  const home = await tx.regions.find(regionId ?? "");
  const region = original.region ?? (home?.state === "active" ? home.name : null);
  const own = { region, endpoint: { hostname: null, port: null, extraSans: null }, deletion: { protected: null } };
  const { spec } = patchClusterSpec(patchClusterSpec(original, own).spec, patch ?? {});
  const issues = immutableFieldIssues(original, spec).filter(({ field }) => field.startsWith("spec.network."));
  if (spec.version !== original.version) {
    const message = `The backup is from Kubernetes ${original.version}. Restore it as that, then upgrade.`;
    issues.push({ field: "spec.version", message });
  }
  if (issues.length > 0) throw refuseFields(issues);
  return spec;
}

async function refuseOverQuota(tx: Repositories, { organizationId, dataBytes }: BackupRecord): Promise<void> {
  const { plan } = await tx.accounts.get(organizationId);
  if (plan === null || plan.limits.storageBytes === null) return;
  const total = (await tx.accounts.quotaUse(organizationId)).storageBytes + (dataBytes ?? 0);
  if (total <= plan.limits.storageBytes) return;
  const cause = `The storage quota of plan ${plan.name} is ${formatBytes(plan.limits.storageBytes)}`;
  const remedy = "Delete some data, or ask the operator for a larger plan.";
  throw conflict(`${cause}, and this would make ${formatBytes(total)}. ${remedy}`);
}

export async function restoreAsNewCluster(
  call: Call,
  input: BackupRef & { name: string; labels?: Record<string, string>; spec?: unknown },
): Promise<ClusterView> {
  const { organization } = await authorize(call, input.org, "member");
  const { name, labels = {} } = input;
  const created = await call.store.transaction(async (tx) => {
    await lockForCreation(tx, organization);
    const backup = await lockComplete(tx, organization.id, input.id);
    await refuseOverQuota(tx, backup);
    const spec = await specOfCopy(tx, backup, input.spec);
    const wanted = { organizationId: organization.id, name, labels, spec };
    const cluster = await insertCluster(call, tx, wanted, { mayClaim: false });
    await tx.transfers.begin(cluster, { kind: "clone", phase: "checking", backupId: backup.id });
    await announce(call, tx, cluster, backup);
    return tx.clusters.get(cluster.id);
  });
  void call.jobs.enqueue("provision", created.id);
  return viewOf(created);
}

export function cancelRestore(call: Call, ref: ClusterRef): Promise<ClusterView> {
  return changeCluster(call, ref, { role: "member", intent: "use" }, (tx, cluster) =>
    cancelTransfer(call, tx, cluster, "restore"),
  );
}
