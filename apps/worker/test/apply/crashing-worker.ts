import { StaleEpochError } from "@airfield/domain";
import { applyCluster } from "@airfield/reconciler";

function sortsOf({ method = "GET", query, body }) {
  if (method === "GET" || query?.dryRun || body?.dryRun) return ["any"];
  return method === "DELETE" ? ["any", "write", "delete"] : ["any", "write"];
}

/**
 * One reconcile of a cluster's sets, with each write that succeeds shown to `onWrite`. From its crash on, the worker
 * sends nothing, and the fence refuses all that it would store: to the cluster and to Postgres, it is dead.
 */
export async function reconcileOnce(platform, services, clusterId, { crash, onWrite }) {
  let seen = 0;
  let death: Promise<unknown> | undefined;
  async function die() {
    death ??= platform.sql(
      `UPDATE "Lease" SET epoch = epoch + 1, "expiresAt" = 'epoch' WHERE kind = 'apply' AND "clusterId" = $1`,
      [clusterId],
    );
    await death;
    throw new StaleEpochError("The worker crashed.");
  }
  function connect(address) {
    const api = services.tenants.connect(address);
    const send = api.text.bind(api);
    api.text = async (request) => {
      const sorts = sortsOf(request);
      const fatal = crash && sorts.includes(crash.at) && ++seen === crash.nth;
      if (death || (fatal && crash.when === "before")) return die();
      try {
        const answer = await send(request);
        if (sorts.includes("write")) await onWrite(request, JSON.parse(answer));
        return answer;
      } finally {
        if (death || fatal) await die();
      }
    };
    return api;
  }
  await applyCluster({ ...services, tenants: { ...services.tenants, connect } }, clusterId).catch((error) => {
    if (!(error instanceof StaleEpochError)) throw error;
  });
  return { crashed: death !== undefined };
}
