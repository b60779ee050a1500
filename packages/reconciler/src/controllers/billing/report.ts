import { lastReportBoundary, monthOf } from "@airfield/domain";
import { settleAccount } from "../../changes/index.ts";
import type { ReconcilerServices } from "../../ports.ts";

/** Writes `usage.reported` for windows that have ended, and closes months. Without usage it only reads. */
export async function reportUsage(
  { store, settings, log }: ReconcilerServices,
  _?: unknown,
  stopping?: AbortSignal,
): Promise<void> {
  const now = await store.accounts.meteringTime();
  const until = lastReportBoundary(now, settings.AIRFIELD_USAGE_REPORT_INTERVAL);
  for (const organizationId of await store.accounts.due(until, monthOf(now).from)) {
    if (stopping?.aborted) return;
    await store
      .transaction((tx) => settleAccount(tx, organizationId, settings.AIRFIELD_USAGE_REPORT_INTERVAL))
      .catch((error: unknown) => log.error({ error, organizationId }, "usage could not be reported"));
  }
}
