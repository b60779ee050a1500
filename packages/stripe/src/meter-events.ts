import { askStripe, type StripeAccess } from "./client.ts";

export interface MeterEvent {
  id: string;
  eventName: string;
  customerId: string;
  value: bigint;
  timestamp: Date;
  attempts: number;
}

/** A meter event that Stripe took, and found invalid afterwards. */
export interface DroppedMeterEvent {
  /** Begins with the event's id. */
  request: string;
  at: Date;
  cause: string;
}

export async function sendMeterEvent(access: StripeAccess, event: MeterEvent): Promise<void> {
  const { id, eventName, customerId, value, timestamp, attempts } = event;
  const fields = {
    event_name: eventName,
    identifier: id,
    timestamp: timestamp.getTime() / 1000,
    payload: { stripe_customer_id: customerId, value: String(value) },
  };
  await askStripe(
    access,
    // Stripe gives a key's first answer again for a day, even a 500. The identifier keeps a retry from counting twice.
    (stripe) => stripe.billing.meterEvents.create(fields, { idempotencyKey: `${id}-${attempts}` }),
    ({ message }) => /already exists/.test(message),
  );
}

/** Stripe reports only samples of them. Asking for its reports needs no further webhook endpoint. */
export async function droppedMeterEvents(access: StripeAccess, since: Date): Promise<DroppedMeterEvent[]> {
  const types = ["v1.billing.meter.error_report_triggered", "v1.billing.meter.no_meter_found"] as const;
  const query = { types: [...types], created: { gte: since.toISOString() }, limit: 100 };
  const events = await askStripe(access, (stripe) =>
    stripe.v2.core.events.list(query).autoPagingToArray({ limit: 2000 }),
  );
  return (events ?? []).flatMap((event) => {
    if (event.type !== types[0] && event.type !== types[1]) return [];
    return event.data.reason.error_types.flatMap(({ sample_errors: samples }) =>
      samples.map(({ request, error_message: cause }) => ({
        request: request.identifier,
        at: new Date(event.created),
        cause,
      })),
    );
  });
}
