import { AirfieldError, type PaymentNotice } from "@airfield/domain";
import type { Stripe } from "stripe";

function noticeAbout({ id, number, customer }: Stripe.Invoice, settled: boolean): PaymentNotice | undefined {
  const customerId = typeof customer === "string" ? customer : customer?.id;
  return customerId ? { customerId, invoiceId: id, invoiceName: number ?? id, settled } : undefined;
}

function noticeOf(event: Stripe.Event): PaymentNotice | undefined {
  switch (event.type) {
    case "invoice.payment_failed":
      // While Stripe means to try the card again, the customer keeps their clusters.
      return event.data.object.next_payment_attempt ? undefined : noticeAbout(event.data.object, false);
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
