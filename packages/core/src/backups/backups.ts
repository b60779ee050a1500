import type { BackupFilter, BackupRecord } from "@airfield/db";
import {
  addSeconds,
  type BackupKind,
  type BackupQuotaView,
  type BackupState,
  type BackupView,
  backupLimits,
  backupView,
  conflict,
  describeFileShare,
  largerPlan,
  mapPage,
  notFound,
  type Page,
  type PageInput,
  parseTimeCursor,
  timeCursor,
  toPage,
  toView,
  undoSeconds,
} from "@airfield/domain";
import { backupAction, backupQuotaOf, discardBackup } from "@airfield/reconciler/changes";
import type { Call } from "../call.ts";
import { type ClusterRef, findCluster, lockAndAdmit } from "../clusters/find.ts";
import { authorize } from "../identity/index.ts";

export interface BackupRef {
  org: string;
  id: string;
}

function backupViewOf({ settings }: Call, backup: BackupRecord): BackupView {
  const { clusterDeletedAt, kind, createdAt } = backup;
  const [expiresAt = null] = [
    ...(clusterDeletedAt ? [addSeconds(clusterDeletedAt, settings.AIRFIELD_BACKUP_KEEP_AFTER_DELETION)] : []),
    ...(kind === "restore" ? [addSeconds(createdAt, undoSeconds)] : []),
  ].sort((a, b) => a.getTime() - b.getTime());
  const version = backup.spec?.version ?? null;
  return toView(backupView, { ...backup, state: backup.state as BackupState, version, expiresAt });
}

export function ownBackup(backup: BackupRecord | undefined, organizationId: string, id: string): BackupRecord {
  if (backup?.organizationId !== organizationId || backup.state === "deleting") throw notFound("backup", id);
  return backup;
}

export async function createBackup(call: Call, ref: ClusterRef): Promise<BackupView> {
  const { id: clusterId } = await findCluster(call, ref, "member");
  const backup = await call.store.transaction(async (tx) => {
    const cluster = await lockAndAdmit(tx, clusterId, "backup");
    if (cluster.keysCreatedAt === null || !(await tx.placements.activeFor(clusterId))?.provisionedAt) {
      throw conflict(`Cluster ${cluster.name} has no data yet. Wait until it is Ready.`);
    }
    const kept = await tx.backups.list({ clusterId, kind: "manual", states: ["pending", "running", "completed"] });
    if (kept.length >= backupLimits.manual) {
      const cause = `Cluster ${cluster.name} has ${kept.length} backups made on demand, which is the limit.`;
      throw conflict(`${cause} Delete one, or use spec.backups.schedule.`);
    }
    // Requests for the organisation's other clusters wait here, and then count this one.
    const { account } = await tx.accounts.lock(cluster.organizationId);
    const { bytes, limitBytes } = await backupQuotaOf(tx, call.settings, account);
    if (bytes >= limitBytes) {
      const cause = `The organisation's backups have used up their quota: ${describeFileShare(bytes, limitBytes)}.`;
      throw conflict(`${cause} Delete some, ${largerPlan}`);
    }
    const requested = await tx.backups.request(cluster, "manual", call.actor.name);
    await tx.audit.record(call.actor, backupAction(requested, "create"));
    return requested;
  });
  void call.jobs.enqueue("backups", backup.id);
  return backupViewOf(call, backup);
}

type ListInput = PageInput & { org: string; cluster?: string; kind?: BackupKind; ofDeletedClusters?: boolean };

/** A name means the cluster that has it now, or else the deleted ones that had it. */
async function filterFor({ store }: Call, organizationId: string, input: ListInput): Promise<BackupFilter> {
  const { cluster: name, ofDeletedClusters } = input;
  if (name === undefined || ofDeletedClusters) return { organizationId, clusterName: name };
  const cluster = await store.clusters.findByName(organizationId, name);
  if (cluster !== undefined) return { organizationId, clusterId: cluster.id };
  const former = { organizationId, clusterName: name };
  if ((await store.backups.list(former, 1)).length === 0) throw notFound("cluster", name);
  return former;
}

export async function listBackups(call: Call, input: ListInput): Promise<Page<BackupView>> {
  const { organization } = await authorize(call, input.org, "viewer");
  const { cursor, limit, kind, ofDeletedClusters } = input;
  const filter = { ...(await filterFor(call, organization.id, input)), kind, ofDeletedClusters };
  const after = parseTimeCursor(cursor);
  const rows = await call.store.backups.list(filter, limit + 1, after && { createdAt: after.time, id: after.id });
  const page = toPage(rows, limit, ({ createdAt, id }) => timeCursor(createdAt, id));
  return mapPage(page, (backup) => backupViewOf(call, backup));
}

export async function getBackupQuota(call: Call, { org }: { org: string }): Promise<BackupQuotaView> {
  const { organization } = await authorize(call, org, "viewer");
  return backupQuotaOf(call.store, call.settings, await call.store.accounts.get(organization.id));
}

export async function getBackup(call: Call, { org, id }: BackupRef): Promise<BackupView> {
  const { organization } = await authorize(call, org, "viewer");
  return backupViewOf(call, ownBackup(await call.store.backups.find(id), organization.id, id));
}

/** For admins: a member may delete a cluster, but not also the way back. */
export async function deleteBackup(call: Call, { org, id }: BackupRef): Promise<BackupView> {
  const { organization } = await authorize(call, org, "admin");
  const backup = await call.store.transaction(async (tx) => {
    const found = ownBackup(await tx.backups.lock(id), organization.id, id);
    if (!(await discardBackup(tx, id, call.actor, "request"))) {
      throw conflict(`Backup ${id} is being restored. Wait for that to end, or cancel it.`);
    }
    return found;
  });
  void call.jobs.enqueue("backups", id);
  return backupViewOf(call, backup);
}
