import type { ClusterRecord, Repositories } from "@airfield/db";
import { bundleSetName, conflict, orNotFound, requireAdmission, setNameOf } from "@airfield/domain";
import type { Call } from "../call.ts";
import { type ClusterRef, clusterAction, findCluster } from "../clusters/find.ts";

async function skipHookOf(call: Call, tx: Repositories, cluster: ClusterRecord, name: string): Promise<void> {
  const set = name.includes("/") ? name : bundleSetName(name);
  const bundles = await tx.bundles.ofCluster(cluster.id);
  const { id } = orNotFound(
    bundles.find((bundle) => setNameOf(bundle) === set),
    "set",
    set,
  );
  if (!(await tx.bundleReleases.skipHook(cluster.id, id))) {
    throw conflict(`No Helm hook holds up ${set} in ${cluster.name}, so there is none to skip.`);
  }
  await tx.audit.record(call.actor, clusterAction(cluster, "cluster.skip_helm_hook", { set }));
}

/** Checks for drift, and tries what failed, without waiting for the next round. */
export async function requestApply(
  call: Call,
  { skipHelmHook, ...ref }: ClusterRef & { skipHelmHook?: string | undefined },
): Promise<{ queued: true; check: number }> {
  const cluster = await findCluster(call, ref, "member");
  requireAdmission(await call.store.clusters.lifeOf(cluster), "connect", "have its objects checked");
  const check = await call.store.transaction(async (tx) => {
    // The job's row comes first, as it does for a worker.
    const number = await tx.applyJobs.askForCheck(cluster.id);
    if (skipHelmHook === undefined) await tx.bundleReleases.retryFailedHooks(cluster.id);
    else await skipHookOf(call, tx, cluster, skipHelmHook);
    return number;
  });
  await call.jobs.enqueue("apply", cluster.id);
  return { queued: true, check };
}
