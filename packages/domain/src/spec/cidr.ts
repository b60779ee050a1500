import ipaddr from "ipaddr.js";
import { readAddress } from "./address.ts";
import { refusal, type Warn } from "./findings.ts";
import { quoted } from "./wording.ts";

export type Family = "IPv4" | "IPv6";

export const addressBits: Record<Family, number> = { IPv4: 32, IPv6: 128 };

/** The family of a canonical address or range. */
export function familyOf(text: string): Family {
  return text.includes(":") ? "IPv6" : "IPv4";
}

/** A range in its one spelling. A bare address is a range of one. */
export function readCidr(raw: string, warn: Warn): string {
  const [written = "", length, ...rest] = raw.trim().split("/");
  const address = readAddress(written);
  const bits = addressBits[familyOf(address)];
  if (length === undefined) return `${address}/${bits}`;
  // An IPv4 range mapped into IPv6 counts its prefix in 128 bits.
  const mappingBits = addressBits[familyOf(written)] - bits;
  const prefix = Number(length) - mappingBits;
  if (rest.length > 0 || !/^(0|[1-9]\d*)$/.test(length) || prefix < 0 || prefix > bits) {
    throw refusal(`${quoted(raw)} is not a range. After the "/", write ${mappingBits} to ${mappingBits + bits}.`);
  }
  const start = ipaddr[familyOf(address)].networkAddressFromCIDR(`${address}/${prefix}`).toString();
  if (start !== address) warn(`${address}/${prefix} has host bits set, so it is read as ${start}/${prefix}.`);
  return `${start}/${prefix}`;
}

export function prefixLength(cidr: string): number {
  return ipaddr.parseCIDR(cidr)[1];
}

export function contains(cidr: string, address: string): boolean {
  return familyOf(cidr) === familyOf(address) && ipaddr.parse(address).match(ipaddr.parseCIDR(cidr));
}

/** Whether all of `inner` lies in `outer`. */
export function rangeContains(outer: string, inner: string): boolean {
  return prefixLength(outer) <= prefixLength(inner) && contains(outer, addressAt(inner, 0));
}

export function overlap(left: string, right: string): boolean {
  return contains(left, addressAt(right, 0)) || contains(right, addressAt(left, 0));
}

/** The address `offset` places into a canonical range. The offset fits the last byte, and the range. */
export function addressAt(cidr: string, offset: number): string {
  const bytes = ipaddr.parseCIDR(cidr)[0].toByteArray();
  return ipaddr.fromByteArray(bytes.with(-1, (bytes.at(-1) ?? 0) + offset)).toString();
}

/** The first usable address. In a service range it belongs to the `kubernetes` Service. */
export function firstAddress(cidr: string): string {
  return addressAt(cidr, 1);
}

export function lastAddress(cidr: string): string {
  return ipaddr[familyOf(cidr)].broadcastAddressFromCIDR(cidr).toString();
}
