import type { InvoiceRecord, OrganizationRecord, Repositories } from "@airfield/db";
import { addSeconds, type InvoiceStanding, type PaymentNotice, systemActor } from "@airfield/domain";
import { imposeSuspension, liftSuspension } from "./suspension.ts";

// The caller of each of these holds the organisation's row.

const stripeActor = { ...systemActor, name: "Stripe" };
/** Under Stripe's Automations, an invoice gets its next attempt only after the event about the last. */
const settlingSeconds = 60;

/** Takes back its warning or its suspension. */
async function clearInvoice(
  tx: Repositories,
  organization: OrganizationRecord,
  invoice: InvoiceRecord,
  next: Pick<InvoiceRecord, "settled" | "checkAt">,
): Promise<void> {
  await tx.invoices.update(invoice.id, { ...next, suspendAt: null, suspended: false, lastError: null });
  if (invoice.suspendAt) {
    const data = { organizationName: organization.slug, invoice: invoice.name };
    await tx.events.append(
      organization.id,
      "organization.payment_settled",
      `Invoice ${invoice.name} is no longer overdue.`,
      data,
    );
  }
  if (invoice.suspended && !(await tx.invoices.unsettled(organization.id)).some(({ suspended }) => suspended))
    await liftSuspension(tx, stripeActor, organization, "billing");
}

/** A payment counts at once and for good. Anything else only has a worker ask Stripe. */
export async function notePayment(
  tx: Repositories,
  organization: OrganizationRecord,
  notice: PaymentNotice,
): Promise<void> {
  const invoice = await tx.invoices.findOrAdd(notice.invoiceId, organization.id);
  if (invoice.settled) return;
  if (notice.settled) return clearInvoice(tx, organization, invoice, { settled: true, checkAt: null });
  await tx.invoices.update(invoice.id, { checkAt: addSeconds(tx.clock.now(), settlingSeconds) });
}

/** An overdue invoice warns, and suspends once if it is still overdue after the grace period. */
export async function followInvoice(
  tx: Repositories,
  organization: OrganizationRecord,
  invoice: InvoiceRecord,
  standing: InvoiceStanding | undefined,
  graceSeconds: number,
): Promise<void> {
  const now = tx.clock.now();
  const { stripeCustomerId } = await tx.accounts.get(organization.id);
  // After a wrong link was mended, it is somebody else's.
  const overdueFrom = standing?.customerId === stripeCustomerId ? standing.overdueFrom : null;
  if (standing === undefined || overdueFrom === null || overdueFrom > now)
    return clearInvoice(tx, organization, invoice, { settled: standing?.settled ?? false, checkAt: overdueFrom });

  const { name } = standing;
  const suspendAt = invoice.suspendAt ?? addSeconds(now, graceSeconds);
  const suspended = invoice.suspended || suspendAt <= now;
  const ahead = suspended ? null : suspendAt;
  await tx.invoices.update(invoice.id, { name, suspended, suspendAt: ahead, checkAt: ahead, lastError: null });
  if (invoice.suspended) return;
  if (suspended) {
    const reason = `Invoice ${name} is unpaid. Clusters start again once every invoice is paid.`;
    return imposeSuspension(tx, stripeActor, organization, { source: "billing", reason });
  }
  if (invoice.suspendAt) return;
  const data = { organizationName: organization.slug, invoice: name, suspendAt: suspendAt.toISOString() };
  const message = `Invoice ${name} is overdue. Unless it is paid by ${data.suspendAt}, every control plane is stopped.`;
  await tx.events.append(organization.id, "organization.payment_overdue", message, data);
}
