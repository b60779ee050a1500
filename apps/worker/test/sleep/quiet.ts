import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "@airfield/testkit";

/** Even a daily usage report falls due at midnight, so this waits out one that is near. */
export async function avoidUsageReport() {
  const leftMs = 86_400_000 - (Date.now() % 86_400_000);
  if (leftMs < 120_000) await sleep(leftMs + 5000);
}

/** A pass writes the status before it lets go of its lease, and leaves a cluster due that was woken meanwhile. */
export function untilPassesEnd(platform) {
  const text = `SELECT id FROM "Cluster" WHERE "nextReconcileAt" <= now()
    UNION SELECT "clusterId" FROM "Lease" WHERE "expiresAt" > now()`;
  return eventually(async () => (await platform.sql(text)).length === 0);
}
