import type { InvoiceStanding } from "@airfield/domain";
import type { Stripe } from "stripe";
import { askStripe, isMissing, type StripeAccess } from "./client.ts";

export function customerOf({ customer }: Stripe.Invoice): string | undefined {
  return typeof customer === "string" ? customer : customer?.id;
}

function overdueFrom(invoice: Stripe.Invoice): Date | null {
  const already = new Date(0);
  if (invoice.status === "uncollectible") return already;
  if (invoice.status !== "open") return null;
  // Stripe plans no attempts for an invoice that it has sent, so their absence says nothing.
  if (invoice.collection_method === "send_invoice") return invoice.due_date ? new Date(invoice.due_date * 1000) : null;
  return invoice.attempted && invoice.next_payment_attempt === null ? already : null;
}

/** Events come late, in any order, and under Stripe's Automations without the next attempt. So only this decides. */
export async function readInvoice(access: StripeAccess, id: string): Promise<InvoiceStanding | undefined> {
  const invoice = await askStripe(access, (stripe) => stripe.invoices.retrieve(id), isMissing);
  if (invoice === undefined) return undefined;
  return {
    customerId: customerOf(invoice),
    name: invoice.number ?? id,
    settled: invoice.status === "paid" || invoice.status === "void",
    overdueFrom: overdueFrom(invoice),
  };
}
