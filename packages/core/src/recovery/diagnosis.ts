import type { RecoveryWindowRecord } from "@airfield/db";
import { type Diagnosis, keepsNodesOut, sameJson } from "@airfield/domain";
import type { CoreServices } from "../call.ts";
import { closeWindow, openIfAutomatic } from "./windows.ts";

/** A webhook that nobody has called yet is given no benefit of the doubt. */
function allAnswer(window: RecoveryWindowRecord | undefined, { webhooks }: Diagnosis, lookedAt: Date): boolean {
  if (window?.state !== "open" || window.openedAt > lookedAt || webhooks.some(keepsNodesOut)) return false;
  return webhooks.every(
    ({ configuration, name, state }) => state === "answering" || !window.bypassed.includes(`${configuration}/${name}`),
  );
}

/** Stores what a look that began at `lookedAt` found, and opens or closes a window if that calls for it. */
export async function recordDiagnosis(
  { store, jobs }: Pick<CoreServices, "store" | "jobs">,
  clusterId: string,
  found: Diagnosis,
  lookedAt: Date,
): Promise<void> {
  const { webhooks, apiServices } = await store.diagnoses.get(clusterId);
  const same = sameJson({ webhooks, apiServices }, found);
  if (same && !allAnswer(await store.recoveryWindows.active(clusterId), found, lookedAt)) return;

  await store.transaction(async (tx) => {
    const cluster = await tx.clusters.lock(clusterId);
    if (cluster?.deletionRequestedAt !== null) return;
    const { outageSince } = await tx.diagnoses.get(clusterId);
    const outage = found.webhooks.some(keepsNodesOut);
    await tx.diagnoses.update(cluster, { ...found, outageSince: outage ? (outageSince ?? tx.clock.now()) : null });
    const window = await tx.recoveryWindows.active(clusterId);
    if (window && allAnswer(window, found, lookedAt)) await closeWindow(tx, window, "answered");
    await tx.schedule.requeue(clusterId);
    await openIfAutomatic(tx, cluster);
  });
  void jobs.enqueue("provision", clusterId);
}
