import { isIP, type LookupFunction } from "node:net";
import { bareHost } from "@airfield/domain";
import ipaddr from "ipaddr.js";
import { resolveHost } from "./resolve.ts";

export interface DestinationRules {
  allowedCidrs: readonly string[];
  resolve?: (name: string) => Promise<string[]>;
}

type Address = ipaddr.IPv4 | ipaddr.IPv6;

function isIn(address: Address, cidr: string): boolean {
  const range = ipaddr.parseCIDR(cidr);
  return range[0].kind() === address.kind() && address.match(range);
}

function isPublic(address: Address): boolean {
  if (address.range() !== "unicast") return false;
  // Azure serves each machine's own host at an address that looks public.
  return address.kind() === "ipv4" ? !isIn(address, "168.63.129.16/32") : isIn(address, "2000::/3");
}

/** Why a hook may not connect to this host, if it is an address. A name is judged by what it resolves to. */
export function refusalOf(host: string, allowedCidrs: readonly string[]): string | undefined {
  const bare = bareHost(host);
  if (isIP(bare) === 0) return undefined;
  // Reads an IPv4 address mapped into IPv6 as the IPv4 address that it reaches.
  const address = ipaddr.process(bare);
  if (isPublic(address) || allowedCidrs.some((cidr) => isIn(address, cidr))) return undefined;
  return "The destination is not a public address. An operator can allow it with AIRFIELD_HOOK_ALLOW_CIDRS.";
}

/** The socket connects to exactly the addresses that were checked, so a name cannot change its mind in between. */
export function guardedLookup({ allowedCidrs, resolve = resolveHost }: DestinationRules): LookupFunction {
  async function permitted(name: string): Promise<{ address: string; family: number }[]> {
    const addresses = await resolve(name);
    const allowed = addresses.filter((address) => refusalOf(address, allowedCidrs) === undefined);
    if (allowed.length === 0) throw new Error(refusalOf(addresses[0] ?? "", allowedCidrs) ?? `${name} has no address.`);
    return allowed.map((address) => ({ address, family: isIP(address) }));
  }
  return (name, _options, callback) => {
    permitted(name).then(
      (addresses) => callback(null, addresses),
      (error: Error) => callback(error, []),
    );
  };
}
