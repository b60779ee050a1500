import type { StripeInvoice } from "../generated/client.ts";
import { Repository } from "../repository.ts";

export type InvoiceRecord = StripeInvoice;

export class InvoiceRepository extends Repository {
  /** The caller holds the organisation's row, as for every change here but a claim. */
  findOrAdd(id: string, organizationId: string): Promise<InvoiceRecord> {
    return this.client.stripeInvoice.upsert({
      where: { id },
      create: { id, organizationId, settled: false },
      update: {},
    });
  }

  async update(id: string, data: Partial<InvoiceRecord>): Promise<void> {
    await this.client.stripeInvoice.update({ where: { id }, data });
  }

  /** The one whose grace period ends first comes first. */
  unsettled(organizationId: string): Promise<InvoiceRecord[]> {
    return this.client.stripeInvoice.findMany({
      where: { organizationId, settled: false },
      orderBy: { suspendAt: "asc" },
    });
  }

  async checkAll(organizationId: string): Promise<void> {
    await this.client.stripeInvoice.updateMany({
      where: { organizationId, settled: false },
      data: { checkAt: this.clock.now() },
    });
  }

  /** Takes the invoice whose check is due first, and keeps other workers off it for `seconds`. */
  async claim(seconds: number): Promise<InvoiceRecord | undefined> {
    const [invoice] = await this.client.$queryRaw<InvoiceRecord[]>`
      UPDATE "StripeInvoice" SET attempts = attempts + 1, "checkAt" = ${this.now} + make_interval(secs => ${seconds}::float8)
      WHERE id = (
        SELECT id FROM "StripeInvoice" WHERE "checkAt" <= ${this.now} ORDER BY "checkAt" LIMIT 1 FOR UPDATE SKIP LOCKED
      ) RETURNING *`;
    return invoice;
  }

  async markFailed(id: string, lastError: string, checkAt: Date): Promise<void> {
    await this.client.stripeInvoice.updateMany({ where: { id, settled: false }, data: { lastError, checkAt } });
  }
}
