import type { BackupRecord, ClusterRecord, Repositories } from "@airfield/db";
import {
  type ClusterSpec,
  droppedByRetention,
  formatDuration,
  meanBackupInterval,
  refuseField,
  roleCovers,
  sameJson,
} from "@airfield/domain";
import type { Call } from "../call.ts";
import { authorize } from "../identity/index.ts";

type Backups = ClusterSpec["backups"];

export interface Shortening {
  field: string;
  /** The ids of the backups that go at once, with the next one that completes. */
  dropped: string[];
  consequence: string;
}

/** The same rhythm on other days measures a little differently, since months do. */
const tolerance = 0.9;

function smallestGap(newestFirst: BackupRecord[]): number | undefined {
  const times = newestFirst.map(({ createdAt }) => createdAt.getTime() / 1000);
  const gaps = times.slice(1).map((time, index) => (times[index] ?? time) - time);
  return gaps.length === 0 ? undefined : Math.min(...gaps);
}

function fewerKept(before: Backups, { keep }: Backups, existing: BackupRecord[]): Shortening | undefined {
  if (keep >= before.keep) return undefined;
  const dropped = droppedByRetention(existing, keep).map(({ id }) => id);
  const fate = dropped.length === 0 ? "" : ` These are removed after the next backup: ${dropped.join(", ")}.`;
  const consequence = `The number of scheduled backups that are kept falls from ${before.keep} to ${keep}.${fate}`;
  return { field: "spec.backups.keep", dropped, consequence };
}

/** A faster schedule pushes the backups that exist out sooner, just as a lower count does. */
function fasterTurnover(before: Backups, after: Backups, existing: BackupRecord[]): Shortening | undefined {
  if (existing.length === 0) return undefined;
  // Turning the schedule off first is no way round, since the backups themselves still show its rhythm.
  const [had, wanted] = [meanBackupInterval(before) ?? smallestGap(existing), meanBackupInterval(after)];
  if (had === undefined || wanted === undefined || wanted * after.keep >= had * before.keep * tolerance)
    return undefined;
  const about = (seconds: number): string => formatDuration(Math.max(1, Math.round(seconds / 3600)) * 3600);
  const consequence = `Scheduled backups reach back about ${about(wanted * after.keep)} instead of ${about(had * before.keep)}.`;
  return { field: "spec.backups.schedule", dropped: [], consequence };
}

/** Only an admin may delete a backup, so only an admin may make backups go sooner. Says how they would. */
export async function admitRetention(
  { actor }: Call,
  tx: Repositories,
  cluster: ClusterRecord,
  after: Backups,
): Promise<Shortening | undefined> {
  const before = cluster.spec.backups;
  if (sameJson(before, after)) return undefined;
  const existing = await tx.backups.list({ clusterId: cluster.id, kind: "scheduled", states: ["completed"] });
  const shortening = fewerKept(before, after, existing) ?? fasterTurnover(before, after, existing);
  if (shortening === undefined) return undefined;
  const { role } = await authorize({ store: tx, actor }, cluster.organizationName, "member");
  if (roleCovers(role, "admin")) return shortening;
  const cause = `This makes backups go sooner, which needs the admin role; yours is ${role}.`;
  throw refuseField(shortening.field, `${cause} Keep more of them, or ask an admin.`, "forbidden");
}
