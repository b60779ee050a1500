import { AirfieldError, type PaymentNotice } from "@airfield/domain";
import type { Stripe } from "stripe";
import { customerOf } from "./invoices.ts";

function noticeAbout(invoice: Stripe.Invoice, settled: boolean): PaymentNotice | undefined {
  const customerId = customerOf(invoice);
  return customerId ? { customerId, invoiceId: invoice.id, settled } : undefined;
}

function noticeOf(event: Stripe.Event): PaymentNotice | undefined {
  switch (event.type) {
    case "invoice.finalized":
      // Without an Automation, no event says that a due date has passed.
      return event.data.object.collection_method === "send_invoice" ? noticeAbout(event.data.object, false) : undefined;
    case "invoice.payment_failed":
    case "invoice.overdue":
    case "invoice.marked_uncollectible":
      return noticeAbout(event.data.object, false);
    case "invoice.paid":
    case "invoice.voided":
      return noticeAbout(event.data.object, true);
    default:
      return undefined;
  }
}

/** Throws unless Stripe signed the body within five minutes. Undefined is an event that changes nothing here. */
export async function readPaymentEvent(
  body: string,
  signature: string,
  secret: string,
): Promise<PaymentNotice | undefined> {
  const { webhooks } = (await import("stripe")).default;
  const event = await webhooks.constructEventAsync(body, signature, secret).catch(() => {
    throw new AirfieldError("invalid", "Stripe-Signature: It does not fit the body, or is over five minutes old.");
  });
  return noticeOf(event);
}
