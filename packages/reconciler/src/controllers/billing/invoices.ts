import type { InvoiceRecord, Repositories } from "@airfield/db";
import { errorMessage, type InvoiceStanding } from "@airfield/domain";
import { readInvoice, stripeAccess, stripeDeadlineSeconds } from "@airfield/stripe";
import { followInvoice } from "../../changes/invoices.ts";
import { retryTime } from "../../engine/backoff.ts";
import type { ReconcilerServices } from "../../ports.ts";

async function saveStanding(
  tx: Repositories,
  claimed: InvoiceRecord,
  standing: InvoiceStanding | undefined,
  graceSeconds: number,
): Promise<void> {
  const organization = await tx.organizations.lock(claimed.organizationId);
  const invoice = await tx.invoices.findOrAdd(claimed.id, claimed.organizationId);
  // An event has come meanwhile, and is newer than the answer.
  if (invoice.checkAt?.getTime() !== claimed.checkAt?.getTime()) return;
  await tx.invoices.update(invoice.id, { attempts: 0, checkAt: null });
  if (organization) await followInvoice(tx, organization, invoice, standing, graceSeconds);
}

/** While Stripe does not answer, nobody is warned or suspended. */
export async function checkInvoices(
  { store, settings, log, clock }: ReconcilerServices,
  _: string,
  stopping: AbortSignal,
): Promise<void> {
  const access = stripeAccess(settings);
  while (access && !stopping.aborted) {
    const invoice = await store.invoices.claim(2 * stripeDeadlineSeconds);
    if (invoice === undefined) return;
    try {
      const standing = await readInvoice(access, invoice.id);
      await store.transaction((tx) => saveStanding(tx, invoice, standing, settings.AIRFIELD_STRIPE_GRACE_PERIOD));
    } catch (error) {
      log.warn({ error, organizationId: invoice.organizationId }, "an invoice could not be checked");
      await store.invoices.markFailed(invoice.id, errorMessage(error), retryTime(clock, invoice.attempts));
    }
  }
}
