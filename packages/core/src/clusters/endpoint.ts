import type { ClusterRecord } from "@airfield/db";
import type { Call } from "../call.ts";

const patienceMs = 15_000;

/** A cluster that was created asleep has no port. A kubeconfig has to name one, so asking for it takes one. */
export async function withEndpoint(call: Call, seen: ClusterRecord): Promise<ClusterRecord> {
  const { id } = seen;
  if (seen.asleepSince === null || seen.status.endpoint !== null) return seen;
  await call.store.transaction(async (tx) => {
    if ((await tx.clusters.lock(id))?.endpointWanted !== false) return;
    await tx.clusters.update(id, { endpointWanted: true });
    await tx.schedule.requeue(id);
  });
  void call.jobs.enqueue("provision", id);
  let latest = seen;
  for await (const _ of call.changes.subscribe((change) => change.id === id, AbortSignal.timeout(patienceMs))) {
    latest = (await call.store.clusters.find(id)) ?? latest;
    if (latest.status.endpoint !== null || latest.status.steps.some(({ state }) => state === "blocked")) break;
  }
  return latest;
}
