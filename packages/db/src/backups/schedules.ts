import { Prisma } from "../generated/client.ts";
import { Repository } from "../repository.ts";

export interface ScheduleEntry {
  clusterId: string;
  schedule: string;
  timeZone: string;
  /** False when the schedule is new or has changed, and only needs its next time. */
  due: boolean;
}

const rule = Prisma.sql`concat(c.spec ->> 'timeZone', ' ', c.spec -> 'backups' ->> 'schedule')`;

export class BackupScheduleRepository extends Repository {
  /** Schedules that are due, or whose next time is not known: a trigger on the spec gives those a time long past. */
  unsettled(now: Date, clusterId?: string): Promise<ScheduleEntry[]> {
    return this.client.$queryRaw<ScheduleEntry[]>`
      SELECT c.id AS "clusterId", c.spec -> 'backups' ->> 'schedule' AS schedule, c.spec ->> 'timeZone' AS "timeZone",
        s.rule IS NOT DISTINCT FROM ${rule} AS due
      FROM "BackupSchedule" s JOIN "Cluster" c ON c.id = s."clusterId"
      WHERE s."nextAt" <= ${now} AND c."deletionRequestedAt" IS NULL
        ${clusterId === undefined ? Prisma.empty : Prisma.sql`AND c.id = ${clusterId}`}`;
  }

  async plan({ clusterId, schedule, timeZone }: ScheduleEntry, nextAt: Date | null): Promise<void> {
    const planned = { rule: `${timeZone} ${schedule}`, nextAt };
    await this.client.backupSchedule.upsert({
      where: { clusterId },
      create: { clusterId, ...planned },
      update: planned,
    });
  }
}
