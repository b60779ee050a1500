import type { HostnameRecord } from "@airfield/db";
import { errorMessage, hostPort, internalHostname } from "@airfield/domain";
import { inspectCertificate } from "@airfield/pki";
import { blocked, done, type Step } from "../../engine/step.ts";
import { type ClusterContext, found } from "../context.ts";
import { startApiServer } from "./control-plane.ts";
import { soonOrBlocked } from "./patience.ts";
import { admitsItsOwner } from "./waker.ts";

interface Door {
  host: string;
  port: number;
  serverName?: string;
}

function doorsOf({ address, cluster, spec }: ClusterContext): Door[] {
  const { capacity, port, hostnames, router } = found(address, "the address");
  const internal = { ...capacity.internal, serverName: internalHostname(cluster.id) };
  // An allow-list may well shut the worker out. The runtime has then still confirmed that the route is loaded.
  if (spec.endpoint.allowedCidrs.length > 0) return [internal];
  const routed = router ? hostnames.map((serverName) => ({ ...router, serverName })) : [];
  return [{ host: capacity.address, port }, ...routed];
}

async function mismatchAt({ services }: ClusterContext, door: Door, wanted: string): Promise<string | undefined> {
  const name = door.serverName ?? hostPort(door.host, door.port);
  try {
    return (await services.tenants.servedFingerprint(door)) === wanted
      ? undefined
      : `${name} does not serve the new certificate yet.`;
  } catch (error) {
    return `${name} does not answer through the router: ${errorMessage(error)}`;
  }
}

export async function releaseHostnames(ctx: ClusterContext, expired: HostnameRecord[]): Promise<void> {
  const hostnames = expired.map(({ name }) => name);
  if (hostnames.length === 0) return;
  await ctx.commit("release former hostnames", async (tx) => {
    await tx.hostnames.release(ctx.cluster.id, hostnames);
    const message = `No longer served: ${hostnames.join(", ")}.`;
    await tx.events.appendForCluster(ctx.cluster, "cluster.hostname_retired", message, { hostnames });
  });
}

export const verifyEndpoint: Step<ClusterContext> = {
  name: "verifyEndpoint",
  title: "Check the served certificate",
  needs: [startApiServer],
  async run(ctx) {
    if (ctx.certificateProblem) return blocked(ctx.certificateProblem.reason, ctx.certificateProblem.message, "");
    const { cluster } = ctx;
    // The router may still lead to the waker, which would hold this check, and its clients, until the pass ends.
    if (cluster.wokenAt !== null && cluster.spec.sleep.wakeOnConnect && !admitsItsOwner(cluster))
      return soonOrBlocked(ctx, verifyEndpoint.name, "NotServed", "Waiting for the access roles.", "");
    const { fingerprint } = inspectCertificate(ctx.vault.get("api-server").publicPart);
    const mismatches = await Promise.all(doorsOf(ctx).map((door) => mismatchAt(ctx, door, fingerprint)));
    const mismatch = mismatches.find((text) => text !== undefined);
    if (mismatch)
      return soonOrBlocked(ctx, verifyEndpoint.name, "NotServed", mismatch, "An operator should check the router.");
    await releaseHostnames(ctx, found(ctx.address, "the address").expired);
    return done;
  },
};
