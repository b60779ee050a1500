import { Prisma } from "../generated/client.ts";
import { Repository } from "../repository.ts";

export interface ScheduleEntry {
  clusterId: string;
  /** Null for the daily backups of a cluster without a schedule. */
  schedule: string | null;
  timeZone: string;
  /** A backup that was asked for while the cluster was stopped. A trigger clears it when anything may have changed. */
  coveredBy: string | null;
  /** False when the schedule is new or has changed, and only needs its next time. */
  due: boolean;
}

const rule = Prisma.sql`concat(c.spec ->> 'timeZone', ' ', coalesce(c.spec -> 'backups' ->> 'schedule', 'daily'))`;

export class BackupScheduleRepository extends Repository {
  /** Schedules that are due, or whose next time is not known: a trigger on the spec gives those a time long past. */
  unsettled(now: Date, clusterId?: string): Promise<ScheduleEntry[]> {
    return this.client.$queryRaw<ScheduleEntry[]>`
      SELECT c.id AS "clusterId", c.spec -> 'backups' ->> 'schedule' AS schedule, c.spec ->> 'timeZone' AS "timeZone",
        s."coveredBy", s.rule IS NOT DISTINCT FROM ${rule} AS due
      FROM "BackupSchedule" s JOIN "Cluster" c ON c.id = s."clusterId"
      WHERE s."nextAt" <= ${now} AND c."deletionRequestedAt" IS NULL
        ${clusterId === undefined ? Prisma.empty : Prisma.sql`AND c.id = ${clusterId}`}`;
  }

  async plan({ clusterId, schedule, timeZone, coveredBy }: ScheduleEntry, nextAt: Date | null): Promise<void> {
    const planned = { rule: `${timeZone} ${schedule ?? "daily"}`, nextAt, coveredBy };
    await this.client.backupSchedule.upsert({
      where: { clusterId },
      create: { clusterId, ...planned },
      update: planned,
    });
  }

  /** Takes up a schedule again that rested on this backup. */
  async uncover({ clusterId, id }: { clusterId: string; id: string }): Promise<void> {
    const data = { rule: "", nextAt: new Date(0), coveredBy: null };
    await this.client.backupSchedule.updateMany({ where: { clusterId, coveredBy: id }, data });
  }
}
