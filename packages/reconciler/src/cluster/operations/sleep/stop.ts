import { internalHostname } from "@airfield/domain";
import { done, type Step, type StepResult, waiting } from "../../../engine/step.ts";
import { type ClusterContext, found } from "../../context.ts";
import { reserveEndpoint } from "../../steps/address.ts";
import { applyStopped, stopControlPlane, stoppedBundle } from "../../steps/stop.ts";
import { chooseWaker, withWaker } from "../../steps/waker.ts";

async function stopUnrouted(ctx: ClusterContext): Promise<StepResult> {
  const { id } = ctx.cluster;
  const result = await stopControlPlane.run(ctx);
  if (await ctx.services.store.wakerPorts.find(id)) {
    await ctx.commit("release the waker port", (tx) => tx.wakerPorts.release(id));
  }
  return result;
}

async function stopBehindWaker(ctx: ClusterContext, port: number, hostnames: string[]): Promise<StepResult> {
  const { id, spec } = ctx.cluster;
  ctx.waker = await chooseWaker(ctx);
  if (ctx.waker.door === undefined) {
    const result = await stopControlPlane.run(ctx);
    return result.state === "done" ? waiting(ctx.waker.message, 60_000) : result;
  }
  const route = { port, hostnames, allowedCidrs: spec.endpoint.allowedCidrs };
  const bundle = withWaker({ ...stoppedBundle(id, port), route }, ctx.waker.door);
  return applyStopped(ctx, bundle, await ctx.runtime.observe(id));
}

/** For a cluster that has run. Like a suspension's, it needs no other step. */
export const stopToSleep: Step<ClusterContext> = {
  ...stopControlPlane,
  run(ctx) {
    const { spec, port, hostnames } = ctx.cluster;
    if (!spec.sleep.wakeOnConnect) return stopUnrouted(ctx);
    return stopBehindWaker(ctx, port ?? 0, hostnames.map(({ name }) => name).sort());
  },
};

/** Until the router has loaded a route it answers with a certificate of its own, and kubectl does not try again. */
async function routerAnswersItself({ cluster, address, services }: ClusterContext): Promise<boolean> {
  if (cluster.region.access !== "embedded") return false;
  const { capacity, port } = found(address, "the address");
  // The waker hangs up on this name.
  const door = { host: capacity.address, port, serverName: internalHostname(cluster.id) };
  return services.tenants.servedFingerprint(door).then(
    () => true,
    () => false,
  );
}

/** For a cluster that is given its endpoint while it sleeps. */
export const routeNewEndpoint: Step<ClusterContext> = {
  ...stopControlPlane,
  needs: [reserveEndpoint],
  async run(ctx) {
    if (!ctx.cluster.spec.sleep.wakeOnConnect) return stopUnrouted(ctx);
    const { port, hostnames } = found(ctx.address, "the address");
    const result = await stopBehindWaker(ctx, port, hostnames);
    if (result.state !== "done") return result;
    return (await routerAnswersItself(ctx)) ? waiting("Waiting for the router.", 50) : done;
  },
};
