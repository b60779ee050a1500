import type { HostnameRecord } from "@airfield/db";
import { hostPort, isIpAddress } from "@airfield/domain";
import { blocked, done, type Step, type StepResult, waiting } from "../../engine/step.ts";
import type { Address, ClusterContext } from "../context.ts";
import { releasableHostnames } from "./node-holds.ts";
import { ownEndpoint } from "./own-endpoint.ts";

export async function claimedHostnames(ctx: ClusterContext): Promise<HostnameRecord[]> {
  const { id, hostnames } = ctx.cluster;
  const baseDomain = ctx.services.settings.AIRFIELD_BASE_DOMAIN;
  if (baseDomain === undefined || hostnames.some(({ isDefault }) => isDefault)) return hostnames;
  const name = `${id}.${baseDomain}`;
  const holder = await ctx.commit("claim the default hostname", (tx) => tx.hostnames.claim(name, id, true));
  if (holder !== undefined) throw new Error(`The default hostname ${name} belongs to another cluster.`);
  return [
    ...hostnames.filter((other) => other.name !== name),
    { name, clusterId: id, isDefault: true, retiresAt: null, forced: false },
  ];
}

type Doors = Pick<Address, "capacity" | "port" | "router">;

function endpointOf(
  ctx: ClusterContext,
  claimed: HostnameRecord[],
  { capacity, router, port: ownPort }: Doors,
): string {
  const { hostname, port } = ctx.spec.endpoint;
  // The default name leads to the router. Without one, a hostname is its owner's to point at the cluster's own port.
  const defaultName = router ? claimed.find(({ isDefault }) => isDefault)?.name : undefined;
  const host = hostname ?? defaultName ?? capacity.address;
  // A client sends no name when it dials an address, so only the cluster's own port can serve it.
  return `https://${hostPort(host, port ?? (router === null || isIpAddress(host) ? ownPort : router.port))}`;
}

async function doorsOf(ctx: ClusterContext): Promise<Doors | StepResult> {
  const { cluster, runtime, spec } = ctx;
  const capacity = await runtime.capacity();
  if (runtime.endpoints) {
    const own = await ownEndpoint(ctx, runtime.endpoints);
    if (own.state === "pending") return waiting(own.message, 3000);
    const { address, port, internal, router } = own;
    const routed = spec.endpoint.allowedCidrs.length === 0;
    return { capacity: { ...capacity, address, internal }, port, router: routed ? router : null };
  }
  const port =
    cluster.port ??
    (await ctx.commit("reserve a port", (tx) => tx.clusters.reservePort(cluster.id, capacity.clusterPorts)));
  if (port !== undefined) return { capacity, port, router: { host: capacity.address, port: capacity.sharedPort } };
  const cause = `All ${capacity.clusterPorts.count} cluster ports of this machine are taken.`;
  return blocked("NoFreePort", cause, "The cluster starts once another is deleted.");
}

export const reserveEndpoint: Step<ClusterContext> = {
  name: "reserveEndpoint",
  title: "Reserve an endpoint",
  needs: [],
  async run(ctx) {
    const doors = await doorsOf(ctx);
    if ("state" in doors) return doors;
    const claimed = await claimedHostnames(ctx);
    const due = claimed.filter(({ retiresAt }) => retiresAt !== null && retiresAt <= ctx.now);
    const expired = await releasableHostnames(ctx, due);
    ctx.address = {
      ...doors,
      hostnames: claimed.flatMap((record) => (expired.includes(record) ? [] : [record.name])).sort(),
      expired,
      endpoint: endpointOf(ctx, claimed, doors),
      directEndpoint: `https://${hostPort(doors.capacity.address, doors.port)}`,
    };
    return done;
  },
};
