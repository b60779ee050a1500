import { proxiedAgents } from "@airfield/settings";
import type { Stripe } from "stripe";

export interface StripeAccess {
  secretKey: string;
  apiUrl: string;
}

export const stripeDeadlineSeconds = 20;

/** Undefined where Stripe is not set up. */
export function stripeAccess(settings: {
  AIRFIELD_STRIPE_SECRET_KEY?: string | undefined;
  AIRFIELD_STRIPE_API_URL: string;
}): StripeAccess | undefined {
  const { AIRFIELD_STRIPE_SECRET_KEY: secretKey, AIRFIELD_STRIPE_API_URL: apiUrl } = settings;
  return secretKey === undefined ? undefined : { secretKey, apiUrl };
}

/** The SDK is large, so it is only loaded where Stripe is used. A refusal for which `isAnswer` holds gives undefined. */
export async function askStripe<Result>(
  { secretKey, apiUrl }: StripeAccess,
  request: (stripe: Stripe) => Promise<Result>,
  isAnswer: (refusal: { code?: string | undefined; message: string }) => boolean = () => false,
): Promise<Result | undefined> {
  const { default: Client } = await import("stripe");
  const url = new URL(apiUrl);
  const secure = url.protocol === "https:";
  const httpAgent = proxiedAgents()[secure ? "httpsAgent" : "httpAgent"];
  const stripe = new Client(secretKey, {
    protocol: secure ? "https" : "http",
    host: url.hostname,
    port: url.port || (secure ? 443 : 80),
    httpAgent,
    timeout: stripeDeadlineSeconds * 1000,
    maxNetworkRetries: 0,
    telemetry: false,
  });
  const { StripeAuthenticationError, StripeInvalidRequestError, StripePermissionError } = Client.errors;
  try {
    return await request(stripe);
  } catch (error) {
    // Stripe's own text quotes part of the key.
    if (error instanceof StripeAuthenticationError) throw new Error("Stripe refused AIRFIELD_STRIPE_SECRET_KEY.");
    if (error instanceof StripePermissionError)
      throw new Error("AIRFIELD_STRIPE_SECRET_KEY must write meter events, and read customers, invoices and meters.");
    if (error instanceof StripeInvalidRequestError && isAnswer(error)) return undefined;
    throw error;
  } finally {
    httpAgent.destroy();
  }
}

export const isMissing = ({ code }: { code?: string | undefined }): boolean => code === "resource_missing";

export async function customerExists(access: StripeAccess, id: string): Promise<boolean> {
  const customer = await askStripe(access, (stripe) => stripe.customers.retrieve(id), isMissing);
  return customer !== undefined && customer.deleted !== true;
}
