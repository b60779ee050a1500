import { bootstrapManifests } from "@airfield/controlplane";
import { errorMessage, internalHostname, isStepDone, withDeadline } from "@airfield/domain";
import { connectTenant } from "@airfield/k8s";
import { trustBundle } from "@airfield/pki";
import { interruptsReconcile } from "../../engine/context.ts";
import { done, type Step, waiting } from "../../engine/step.ts";
import { type ClusterContext, found } from "../context.ts";
import { startApiServer } from "./control-plane.ts";
import { ipAddressOf } from "./own-endpoint.ts";
import { soonOrBlocked } from "./patience.ts";

/** A webhook can hold a write for half a minute. It goes on by itself, and a later pass sees whether it arrived. */
const repairWaitMs = 1000;

function changeIsUnderWay({ cluster, observation }: ClusterContext): boolean {
  const { phase, observedGeneration, failedGeneration } = cluster.status;
  const behind = observedGeneration < cluster.generation && failedGeneration !== cluster.generation;
  return phase !== "Degraded" && (behind || phase !== "Ready" || !observation?.settled);
}

export const grantAccess: Step<ClusterContext> = {
  name: "grantAccess",
  title: "Set up access roles",
  needs: [startApiServer],
  async run(ctx) {
    const { cluster, vault } = ctx;
    // A start takes several passes, and the first over a Ready cluster looks for drift again.
    if (cluster.status.phase === "Provisioning" && isStepDone(cluster.status.steps, grantAccess.name)) return done;
    const { capacity, port } = found(ctx.address, "the address");
    const tenant = connectTenant({
      ...capacity.internal,
      serverName: internalHostname(cluster.id),
      trustBundle: trustBundle(Object.fromEntries(vault.trusted("cluster-ca").entries())),
      client: vault.open("platform-admin"),
    });
    try {
      const drifted = await tenant.drifted(bootstrapManifests({ address: await ipAddressOf(capacity.address), port }));
      if (drifted.length === 0) return done;
      const repairing = cluster.firstReadyAt !== null;
      if (repairing && changeIsUnderWay(ctx))
        return waiting("They are repaired once the change is in effect.", repairWaitMs);
      await ctx.effect("apply the access roles", () =>
        repairing
          ? withDeadline(tenant.apply(drifted), repairWaitMs, "The cluster, or a webhook in it,")
          : tenant.apply(drifted),
      );
      return done;
    } catch (error) {
      if (interruptsReconcile(error)) throw error;
      const cause = `The access roles could not be applied: ${errorMessage(error)}`;
      return soonOrBlocked(ctx, grantAccess.name, "ApplyFailed", cause, "Airfield keeps trying.");
    }
  },
};
