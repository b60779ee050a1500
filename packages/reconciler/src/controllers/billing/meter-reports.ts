import { errorMessage } from "@airfield/domain";
import { connectStripe, type MeterEventSender, meterEventDeadlineSeconds } from "@airfield/stripe";
import { retryTime } from "../../engine/backoff.ts";
import type { ReconcilerServices } from "../../ports.ts";

/** A report is kept, and tried again, until Stripe has taken it. */
export async function sendMeterReports(
  { store, settings, log, clock }: ReconcilerServices,
  _: string,
  stopping: AbortSignal,
): Promise<void> {
  const { AIRFIELD_STRIPE_SECRET_KEY: secretKey, AIRFIELD_STRIPE_API_URL: apiUrl } = settings;
  if (secretKey === undefined) return;
  const names = {
    controlPlane: settings.AIRFIELD_STRIPE_CONTROL_PLANE_METER,
    asleep: settings.AIRFIELD_STRIPE_ASLEEP_METER,
    storage: settings.AIRFIELD_STRIPE_STORAGE_METER,
  };
  let send: MeterEventSender | undefined;
  while (!stopping.aborted) {
    const report = await store.stripe.claim(2 * meterEventDeadlineSeconds);
    if (report === undefined) return;
    send ??= await connectStripe(secretKey, apiUrl);
    try {
      await send({ ...report, eventName: names[report.meter] });
      await store.stripe.markSent(report.id);
    } catch (error) {
      log.warn({ error, organizationId: report.organizationId }, "Stripe did not take a meter event");
      await store.stripe.markFailed(report.id, errorMessage(error), retryTime(clock, report.attempts));
    }
  }
}
