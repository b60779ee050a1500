import type { RecoveryWindowRecord } from "@airfield/db";
import { type Diagnosis, keepsNodesOut, sameJson } from "@airfield/domain";
import { KubernetesError } from "@airfield/k8s";
import { closeWindow, openIfAutomatic } from "../../changes/windows.ts";
import type { Watch } from "../../engine/controller.ts";
import type { ReconcilerServices } from "../../ports.ts";
import { withTenant } from "../../tenant/open.ts";
import { examinerOf } from "./examiner.ts";

/** A webhook that nobody has called yet is given no benefit of the doubt. */
function allAnswer(window: RecoveryWindowRecord | undefined, { webhooks }: Diagnosis, checkedAt: Date): boolean {
  if (window?.state !== "open" || window.openedAt > checkedAt || webhooks.some(keepsNodesOut)) return false;
  return webhooks.every(
    ({ configuration, name, state }) => state === "answering" || !window.bypassed.includes(`${configuration}/${name}`),
  );
}

/** Stores what a check that began at `checkedAt` found, and opens or closes a window if that calls for it. */
async function recordDiagnosis(
  { store, jobs }: ReconcilerServices,
  clusterId: string,
  found: Diagnosis,
  checkedAt: Date,
): Promise<void> {
  const { webhooks, apiServices } = await store.diagnoses.get(clusterId);
  const same = sameJson({ webhooks, apiServices }, found);
  if (same && !allAnswer(await store.recoveryWindows.active(clusterId), found, checkedAt)) return;

  await store.transaction(async (tx) => {
    const cluster = await tx.clusters.lock(clusterId);
    if (cluster?.deletionRequestedAt !== null) return;
    const { outageSince } = await tx.diagnoses.get(clusterId);
    const outage = found.webhooks.some(keepsNodesOut);
    await tx.diagnoses.update(cluster, { ...found, outageSince: outage ? (outageSince ?? tx.clock.now()) : null });
    const window = await tx.recoveryWindows.active(clusterId);
    if (window && allAnswer(window, found, checkedAt)) await closeWindow(tx, window, "answered");
    await tx.schedule.requeue(clusterId);
    await openIfAutomatic(tx, cluster);
  });
  void jobs.enqueue("provision", clusterId);
}

/** A call to a dead webhook takes seconds, so the clusters' turns are spread over the interval. */
export function watchWebhooks(services: ReconcilerServices, clusterId: string): Watch {
  const { clock, settings, log } = services;
  const intervalMs = settings.AIRFIELD_DIAGNOSIS_INTERVAL * 1000;
  const examine = examinerOf(services, clusterId);
  let dueAt = clock.now().getTime() + Math.random() * intervalMs;
  return {
    async check() {
      const now = clock.now();
      if (now.getTime() < dueAt) return;
      dueAt = now.getTime() + intervalMs;
      try {
        await recordDiagnosis(services, clusterId, await withTenant(services, clusterId, examine), now);
      } catch (error) {
        if (!(error instanceof KubernetesError)) throw error;
        log.debug({ error, clusterId }, "a cluster could not be examined, so its last diagnosis stands");
      }
    },
  };
}
