import type { Meter } from "@airfield/domain";
import { Repository } from "../repository.ts";

export interface MeterReportRecord {
  /** The same at every attempt, so that Stripe counts it once. */
  id: string;
  organizationId: string;
  customerId: string;
  meter: Meter;
  value: bigint;
  timestamp: Date;
  attempts: number;
}

export class StripeRepository extends Repository {
  async queue(
    report: Pick<MeterReportRecord, "organizationId" | "customerId" | "timestamp">,
    values: Record<Meter, bigint>,
  ): Promise<void> {
    const stem = `${report.organizationId}-${report.timestamp.getTime() / 1000}`;
    const used = Object.entries(values).filter(([, value]) => value > 0n);
    await this.client.meterReport.createMany({
      data: used.map(([meter, value]) => ({ ...report, id: `${stem}-${meter}`, meter, value })),
    });
  }

  /** Takes the report that is due first, and keeps other workers off it for `seconds`. */
  async claim(seconds: number): Promise<MeterReportRecord | undefined> {
    const [report] = await this.client.$queryRaw<MeterReportRecord[]>`
      UPDATE "MeterReport" SET attempts = attempts + 1, "nextAttemptAt" = ${this.now} + make_interval(secs => ${seconds}::float8)
      WHERE id = (
        SELECT id FROM "MeterReport" WHERE "nextAttemptAt" <= ${this.now}
        ORDER BY "nextAttemptAt" LIMIT 1 FOR UPDATE SKIP LOCKED
      ) RETURNING *`;
    return report;
  }

  async markSent(id: string): Promise<void> {
    await this.client.meterReport.deleteMany({ where: { id } });
  }

  async markFailed(id: string, lastError: string, nextAttemptAt: Date): Promise<void> {
    await this.client.meterReport.updateMany({ where: { id }, data: { lastError, nextAttemptAt } });
  }

  async backlog(organizationId: string): Promise<{ unsentReports: number; lastError: string | null }> {
    const { _count, _max } = await this.client.meterReport.aggregate({
      where: { organizationId },
      _count: true,
      _max: { lastError: true },
    });
    return { unsentReports: _count, lastError: _max.lastError };
  }

  /** Sends what is still waiting to another customer, for when the link was wrong. */
  async redirect(organizationId: string, customerId: string): Promise<void> {
    await this.client.meterReport.updateMany({
      where: { organizationId },
      data: { customerId, nextAttemptAt: this.clock.now() },
    });
  }

  /** Keeps the latest, so reading Stripe's reports again changes nothing. Says whether it is news. */
  async noteDropped(organizationId: string, meterErrorAt: Date, meterError: string): Promise<boolean> {
    const { count } = await this.client.billingAccount.updateMany({
      where: { organizationId, OR: [{ meterErrorAt: null }, { meterErrorAt: { lt: meterErrorAt } }] },
      data: { meterErrorAt, meterError },
    });
    return count > 0;
  }
}
