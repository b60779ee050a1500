import { randomUUID } from "node:crypto";
import { subscribe } from "node:diagnostics_channel";
import type { IncomingMessage } from "node:http";
import ipaddr from "ipaddr.js";

// On globalThis, since a bundler may load this module more than once.
const peerHeaderKey = Symbol.for("airfield.peerHeader");
const shared: typeof globalThis & { [peerHeaderKey]?: string } = globalThis;

/**
 * Next keeps an X-Forwarded-For that the client sent, and shows a route no socket. So the socket's address is
 * written into every request as it arrives, under a random header name. Returns that name.
 */
export function stampPeerAddresses(): string {
  if (shared[peerHeaderKey] !== undefined) return shared[peerHeaderKey];
  const header = `x-peer-${randomUUID()}`;
  shared[peerHeaderKey] = header;
  subscribe("http.server.request.start", (message) => {
    const { request } = message as { request: IncomingMessage };
    request.headers[header] = request.socket.remoteAddress ?? "";
  });
  return header;
}

function parse(text: string): ipaddr.IPv4 | ipaddr.IPv6 | undefined {
  const bare = /^\[(.+)\](?::\d+)?$|^([\d.]+):\d+$/.exec(text);
  const address = bare?.[1] ?? bare?.[2] ?? text;
  return ipaddr.isValid(address) ? ipaddr.process(address) : undefined;
}

/** The nearest hop that is not a trusted proxy: whatever stands left of it was written by a stranger. */
export function clientAddress(headers: Headers, trustedProxies: readonly string[]): string | null {
  const ranges = { proxy: trustedProxies.map((range) => ipaddr.parseCIDR(range)) };
  const forwarded = headers.get("x-forwarded-for")?.split(",") ?? [];
  let client = parse(headers.get(stampPeerAddresses()) ?? "");
  while (client !== undefined && ipaddr.subnetMatch(client, ranges) === "proxy") {
    const next = parse(forwarded.pop()?.trim() ?? "");
    if (next === undefined) break;
    client = next;
  }
  return client?.toString() ?? null;
}

/** What a rate limit counts by. One IPv6 client has a whole /64 to itself. */
export function networkOf(address: string | null): string {
  if (address === null) return "unknown";
  return address.includes(":") ? ipaddr.IPv6.parse(address).parts.slice(0, 4).join(":") : address;
}
