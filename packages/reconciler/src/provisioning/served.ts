import type { HostnameRecord } from "@airfield/db";
import { errorMessage, hostPort, internalHostname } from "@airfield/domain";
import { servedFingerprint } from "@airfield/k8s";
import { inspectCertificate } from "@airfield/pki";
import { blocked, done, type Step } from "../engine/step.ts";
import { admitsItsOwner } from "../sleep/waker-door.ts";
import { startApiServer } from "./control-plane.ts";
import { soonOrBlocked } from "./patience.ts";
import { found, type ProvisionPass } from "./provision-pass.ts";

interface Door {
  host: string;
  port: number;
  serverName?: string;
}

function doorsOf({ address, cluster, spec }: ProvisionPass): Door[] {
  const { capacity, port, hostnames, router } = found(address, "the address");
  const internal = { ...capacity.internal, serverName: internalHostname(cluster.id) };
  // An allow-list may well shut the worker out. The runtime has then still confirmed that the route is loaded.
  if (spec.endpoint.allowedCidrs.length > 0) return [internal];
  const routed = router ? hostnames.map((serverName) => ({ ...router, serverName })) : [];
  return [{ host: capacity.address, port }, ...routed];
}

async function mismatchAt(door: Door, wanted: string): Promise<string | undefined> {
  const name = door.serverName ?? hostPort(door.host, door.port);
  try {
    return (await servedFingerprint(door)) === wanted ? undefined : `${name} does not serve the new certificate yet.`;
  } catch (error) {
    return `${name} does not answer through the router: ${errorMessage(error)}`;
  }
}

export async function releaseHostnames(pass: ProvisionPass, expired: HostnameRecord[]): Promise<void> {
  const hostnames = expired.map(({ name }) => name);
  if (hostnames.length === 0) return;
  await pass.commit("release former hostnames", async (tx) => {
    await tx.hostnames.release(pass.cluster.id, hostnames);
    const message = `No longer served: ${hostnames.join(", ")}.`;
    await tx.events.appendForCluster(pass.cluster, "cluster.hostname_retired", message, { hostnames });
  });
}

export const verifyEndpoint: Step<ProvisionPass> = {
  name: "verifyEndpoint",
  title: "Check the served certificate",
  needs: [startApiServer],
  async run(pass) {
    if (pass.certificateProblem) return blocked(pass.certificateProblem.reason, pass.certificateProblem.message, "");
    const { cluster } = pass;
    // The router may still lead to the waker, which would hold this check, and its clients, until the pass ends.
    if (cluster.wokenAt !== null && cluster.spec.sleep.wakeOnConnect && !admitsItsOwner(cluster))
      return soonOrBlocked(pass, verifyEndpoint.name, "NotServed", "Waiting for the access roles.", "");
    const { fingerprint } = inspectCertificate(pass.vault.get("api-server").publicPart);
    const mismatches = await Promise.all(doorsOf(pass).map((door) => mismatchAt(door, fingerprint)));
    const mismatch = mismatches.find((text) => text !== undefined);
    if (mismatch)
      return soonOrBlocked(pass, verifyEndpoint.name, "NotServed", mismatch, "An operator should check the router.");
    await releaseHostnames(pass, found(pass.address, "the address").expired);
    return done;
  },
};
