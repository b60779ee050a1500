import type { HostnameRecord } from "@airfield/db";
import { hostPort, isIpAddress, type RuntimeCapacity } from "@airfield/domain";
import { blocked, done, type Step } from "../engine/step.ts";
import { releasableHostnames } from "../nodes/holds.ts";
import type { ProvisionPass } from "./provision-pass.ts";

export async function claimedHostnames(pass: ProvisionPass): Promise<HostnameRecord[]> {
  const { id, hostnames } = pass.cluster;
  const baseDomain = pass.services.settings.AIRFIELD_BASE_DOMAIN;
  if (baseDomain === undefined || hostnames.some(({ isDefault }) => isDefault)) return hostnames;
  const name = `${id}.${baseDomain}`;
  const holder = await pass.commit("claim the default hostname", (tx) => tx.hostnames.claim(name, id, true));
  if (holder !== undefined) throw new Error(`The default hostname ${name} belongs to another cluster.`);
  return [
    ...hostnames.filter((other) => other.name !== name),
    { name, clusterId: id, isDefault: true, retiresAt: null, forced: false },
  ];
}

function endpointOf(
  pass: ProvisionPass,
  claimed: HostnameRecord[],
  capacity: RuntimeCapacity,
  ownPort: number,
): string {
  const { hostname, port } = pass.spec.endpoint;
  const host = hostname ?? claimed.find(({ isDefault }) => isDefault)?.name ?? capacity.address;
  // A client sends no name when it dials an address, so only the cluster's own port can serve it.
  return `https://${hostPort(host, port ?? (isIpAddress(host) ? ownPort : capacity.sharedPort))}`;
}

export const reserveEndpoint: Step<ProvisionPass> = {
  name: "reserveEndpoint",
  title: "Reserve an endpoint",
  needs: [],
  async run(pass) {
    const { cluster, now } = pass;
    const capacity = await pass.runtime.capacity();
    const port =
      cluster.port ??
      (await pass.commit("reserve a port", (tx) => tx.clusters.reservePort(cluster.id, capacity.clusterPorts)));
    if (port === undefined) {
      const cause = `All ${capacity.clusterPorts.count} cluster ports of this machine are taken.`;
      return blocked("NoFreePort", cause, "The cluster starts once another is deleted.");
    }
    const claimed = await claimedHostnames(pass);
    const due = claimed.filter(({ retiresAt }) => retiresAt !== null && retiresAt <= now);
    const expired = await releasableHostnames(pass, due);
    pass.address = {
      capacity,
      port,
      hostnames: claimed.flatMap((record) => (expired.includes(record) ? [] : [record.name])).sort(),
      expired,
      endpoint: endpointOf(pass, claimed, capacity, port),
      directEndpoint: `https://${hostPort(capacity.address, port)}`,
    };
    return done;
  },
};
