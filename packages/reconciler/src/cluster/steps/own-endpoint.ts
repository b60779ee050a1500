import { lookup } from "node:dns/promises";
import {
  bareHost,
  type EndpointRequest,
  type EndpointState,
  isIpAddress,
  type OwnEndpoints,
  withDeadline,
} from "@airfield/domain";
import type { ClusterContext } from "../context.ts";

const lookupMs = 5000;

function formerEndpoint({ cluster }: ClusterContext): EndpointRequest["former"] {
  const url = URL.parse(cluster.status.directEndpoint ?? "");
  return url ? { address: bareHost(url.hostname), port: Number(url.port || 443) } : undefined;
}

/** On a runtime that gives each cluster an address of its own. */
export async function ownEndpoint(ctx: ClusterContext, endpoints: OwnEndpoints): Promise<EndpointState> {
  const { id, endpointWanted } = ctx.cluster;
  const reserved = await endpoints.find(id);
  if (reserved) return reserved;
  // The status is written last. Without this, a reconcile that dies before it would leave pods that no sleep looks for.
  if (!endpointWanted) await ctx.commit("want an endpoint", (tx) => tx.clusters.update(id, { endpointWanted: true }));
  const request = { allowedCidrs: ctx.spec.endpoint.allowedCidrs, former: formerEndpoint(ctx) };
  return ctx.effect("reserve an address", (epoch) => endpoints.reserve(id, epoch, request));
}

/** A Service's endpoint cannot be a name. Of several addresses always the same, so that reconciles agree. */
export async function ipAddressOf(host: string): Promise<string> {
  if (isIpAddress(host)) return host;
  const found = await withDeadline(lookup(host, { all: true }), lookupMs, `The name server for ${host}`);
  const [first] = found.toSorted((a, b) => a.family - b.family || a.address.localeCompare(b.address));
  return first?.address ?? host;
}
