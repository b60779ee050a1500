import { createHash } from "node:crypto";
import { isIP } from "node:net";
import { join } from "node:path";
import { type FieldIssue, hostPort, internalHostname, type RenderedRoute, refuseFields } from "@airfield/domain";
import { stringify } from "yaml";
import type { GroupFile, Probe } from "../supervisor/index.ts";
import { clusterEntryPoint, internalEntryPoint, type RouterLayout, sharedEntryPoint } from "./static-config.ts";

export interface Route extends RenderedRoute {
  clusterId: string;
  servers: { host: string; port: number }[];
}

const exactHostname = /^(?=.{1,253}$)[a-z0-9-]{1,63}(\.[a-z0-9-]{1,63})*$/;

function isCidr(text: string): boolean {
  const [, address = "", length = ""] = /^([0-9a-fA-F.:]+)\/(0|[1-9]\d{0,2})$/.exec(text) ?? [];
  return isIP(address) !== 0 && Number(length) <= (isIP(address) === 4 ? 32 : 128);
}

/** Traefik reads all route files as one template, so one bad file would hold up every cluster's changes. */
export function checkRoute(
  { clusterPorts }: RouterLayout,
  { port, hostnames, allowedCidrs, waker }: RenderedRoute,
): void {
  const issues: FieldIssue[] = [];
  const lastPort = clusterPorts.first + clusterPorts.count - 1;
  if (!Number.isInteger(port) || port < clusterPorts.first || port > lastPort) {
    const message = `${port} is not one of the router's ports. Use one from ${clusterPorts.first} to ${lastPort}.`;
    issues.push({ field: "route.port", message });
  }
  hostnames.forEach((name, index) => {
    if (exactHostname.test(name)) return;
    const message = `${JSON.stringify(name)} cannot be routed. Use one exact DNS name in lower case.`;
    issues.push({ field: `route.hostnames[${index}]`, message });
  });
  allowedCidrs.forEach((cidr, index) => {
    if (isCidr(cidr)) return;
    const message = `${JSON.stringify(cidr)} is not an address range. Write it like 192.0.2.0/24.`;
    issues.push({ field: `route.allowedCidrs[${index}]`, message });
  });
  if (waker && !(waker.addresses.length > 0 && waker.addresses.every(isIP) && Number.isInteger(waker.port))) {
    issues.push({ field: "route.waker", message: "Give at least one IP address, and a port." });
  }
  if (issues.length > 0) throw refuseFields(issues);
}

export function routePath({ routesDir }: RouterLayout, clusterId: string): string {
  return join(routesDir, `${clusterId}.yaml`);
}

/** What no two clusters may be routed by at once. */
export function routeClaims({ port, hostnames }: RenderedRoute): string[] {
  return [`port ${port}`, ...hostnames.map((name) => `hostname ${name}`)];
}

/**
 * Names one writing of a route. It stays while the route does, and a route that comes back gets a new one: Traefik may
 * still show the earlier writing, with the one between yet to come.
 */
export function routeMark(route: Route, before: string | undefined, serial: number): string {
  const { clusterId, port, hostnames, allowedCidrs, servers, waker } = route;
  const content = JSON.stringify([clusterId, port, hostnames, allowedCidrs, servers, waker]);
  const digest = createHash("sha256").update(content).digest("hex").slice(0, 16);
  return before?.startsWith(digest) ? before : `${digest}-${serial}`;
}

function markPath(mark: string): string {
  return `/loaded/${mark}`;
}

/** All pass once Traefik has loaded the route. It switches its entry points one by one, so each is asked. */
export function routeLoadedProbes(layout: RouterLayout, { port }: Route, mark: string): Probe[] {
  const { address: host, sharedPort, internal } = layout;
  return [internal, { host, port: sharedPort }, { host, port }].map((at) => ({
    kind: "http",
    ...at,
    path: markPath(mark),
  }));
}

export function routeFile(layout: RouterLayout, route: Route, mark: string): GroupFile {
  const { clusterId, port, hostnames, allowedCidrs, servers, waker } = route;
  const restricted = allowedCidrs.length > 0;
  const toServers = {
    servers: servers.map((server) => ({ address: hostPort(server.host, server.port) })),
    // With one server there is nowhere else to send a client, and a check would only delay its return.
    ...(servers.length > 1 && { healthCheck: { interval: "500ms", timeout: "400ms" } }),
  };
  const toWaker = waker && { servers: waker.addresses.map((host) => ({ address: hostPort(host, waker.port) })) };
  const forClients = { loadBalancer: toWaker ?? toServers, guarded: restricted };
  const internalNames = servers.length > 0 ? [internalHostname(clusterId)] : [];
  const waysIn = [
    { name: `${clusterId}-port`, entryPoint: clusterEntryPoint(port), names: ["*"], ...forClients },
    { name: `${clusterId}-names`, entryPoint: sharedEntryPoint, names: hostnames, ...forClients },
    {
      name: `${clusterId}-internal`,
      entryPoint: internalEntryPoint,
      names: internalNames,
      loadBalancer: toServers,
      guarded: false,
    },
  ].filter(({ names }) => names.length > 0);
  const routers = waysIn.map(({ name, entryPoint, names, guarded }) => [
    name,
    {
      entryPoints: [entryPoint],
      rule: names.map((hostname) => `HostSNI(\`${hostname}\`)`).join(" || "),
      service: name,
      tls: { passthrough: true },
      ...(guarded && { middlewares: [clusterId] }),
    },
  ]);
  const tcp = {
    routers: Object.fromEntries(routers),
    // Of the routers that share a service, Traefik tells only one what its health checks find.
    services: Object.fromEntries(waysIn.map(({ name, loadBalancer }) => [name, { loadBalancer }])),
    ...(restricted && { middlewares: { [clusterId]: { ipAllowList: { sourceRange: allowedCidrs } } } }),
  };
  // Traefik answers it itself, in plain HTTP, so it needs no server and passes no allow-list.
  const loaded = {
    entryPoints: [internalEntryPoint, sharedEntryPoint, clusterEntryPoint(port)],
    rule: `Path(\`${markPath(mark)}\`)`,
    service: "ping@internal",
  };
  const http = { routers: { [`${clusterId}-loaded`]: loaded } };
  return {
    path: routePath(layout, clusterId),
    content: stringify({ tcp, http }, { aliasDuplicateObjects: false, lineWidth: 0 }),
  };
}
