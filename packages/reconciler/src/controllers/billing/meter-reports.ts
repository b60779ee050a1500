import { addSeconds, errorMessage } from "@airfield/domain";
import { droppedMeterEvents, sendMeterEvent, stripeAccess, stripeDeadlineSeconds } from "@airfield/stripe";
import { retryTime } from "../../engine/backoff.ts";
import type { ReconcilerServices } from "../../ports.ts";

/** Stripe keeps its reports for so long. */
const reportsKeptSeconds = 30 * 86_400;
/** A report may be listed a little after the time that it bears. */
const overlapSeconds = 600;

/** A report is kept, and tried again, until Stripe has taken it. */
export async function sendMeterReports(
  { store, settings, log, clock }: ReconcilerServices,
  _: string,
  stopping: AbortSignal,
): Promise<void> {
  const access = stripeAccess(settings);
  const names = {
    controlPlane: settings.AIRFIELD_STRIPE_CONTROL_PLANE_METER,
    asleep: settings.AIRFIELD_STRIPE_ASLEEP_METER,
    storage: settings.AIRFIELD_STRIPE_STORAGE_METER,
  };
  while (access && !stopping.aborted) {
    const report = await store.stripe.claim(2 * stripeDeadlineSeconds);
    if (report === undefined) return;
    try {
      await sendMeterEvent(access, { ...report, eventName: names[report.meter] });
      await store.stripe.markSent(report.id);
    } catch (error) {
      log.warn({ error, organizationId: report.organizationId }, "Stripe did not take a meter event");
      await store.stripe.markFailed(report.id, errorMessage(error), retryTime(clock, report.attempts));
    }
  }
}

/** Stripe checks a meter event only after it has said yes to it. */
export function droppedUsageFinder(): (services: ReconcilerServices) => Promise<void> {
  let since: Date | undefined;
  return async ({ store, settings, log, clock }) => {
    const access = stripeAccess(settings);
    if (access === undefined) return;
    const now = clock.now();
    const dropped = await droppedMeterEvents(access, since ?? addSeconds(now, -reportsKeptSeconds));
    for (const { request, at, cause } of dropped) {
      const [organizationId = ""] = request.split("-");
      if (await store.stripe.noteDropped(organizationId, at, cause))
        log.warn({ organizationId, cause }, "Stripe dropped a meter event");
    }
    since = addSeconds(now, -overlapSeconds);
  };
}
