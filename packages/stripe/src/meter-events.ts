import { proxiedAgents } from "@airfield/settings";

export interface MeterEvent {
  id: string;
  eventName: string;
  customerId: string;
  value: bigint;
  timestamp: Date;
}

export type MeterEventSender = (event: MeterEvent) => Promise<void>;

export const meterEventDeadlineSeconds = 20;

/** The SDK is large, so it is only loaded where Stripe is used. */
export async function connectStripe(secretKey: string, apiUrl: string): Promise<MeterEventSender> {
  const { default: Stripe } = await import("stripe");
  const url = new URL(apiUrl);
  const secure = url.protocol === "https:";
  const stripe = new Stripe(secretKey, {
    protocol: secure ? "https" : "http",
    host: url.hostname,
    port: url.port || (secure ? 443 : 80),
    httpAgent: proxiedAgents()[secure ? "httpsAgent" : "httpAgent"],
    timeout: meterEventDeadlineSeconds * 1000,
    maxNetworkRetries: 0,
    telemetry: false,
  });
  return async ({ id, eventName, customerId, value, timestamp }) => {
    try {
      await stripe.billing.meterEvents.create(
        {
          event_name: eventName,
          identifier: id,
          timestamp: timestamp.getTime() / 1000,
          payload: { stripe_customer_id: customerId, value: String(value) },
        },
        // With the key, a repeat gets the first answer again. Stripe refuses a key that comes with other fields.
        { idempotencyKey: `${id}-${customerId}-${eventName}` },
      );
    } catch (error) {
      // Stripe's own text quotes part of the key.
      if (error instanceof Stripe.errors.StripeAuthenticationError)
        throw new Error("Stripe refused AIRFIELD_STRIPE_SECRET_KEY.");
      if (!(error instanceof Stripe.errors.StripeInvalidRequestError && /already exists/.test(error.message)))
        throw error;
    }
  };
}
