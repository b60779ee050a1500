import ipaddr from "ipaddr.js";
import { readAddress } from "./address.ts";
import { refusal } from "./findings.ts";
import { quoted } from "./wording.ts";

export interface Host {
  name: string;
  port: number | null;
}

const maxNameLength = 253;
const maxLabelLength = 63;

/** The one spelling of a DNS name, wildcard or IP address, without scheme or port. Throws AirfieldError. */
export function canonicalName(text: string): string {
  return readHost(text).name;
}

export function isIpAddress(name: string): boolean {
  return ipaddr.IPv4.isValidFourPartDecimal(name) || ipaddr.IPv6.isValid(name);
}

export function hostPort(host: string, port: number): string {
  return host.includes(":") && !host.startsWith("[") ? `[${host}]:${port}` : `${host}:${port}`;
}

/** The host of a URL, without the brackets around an IPv6 address. */
export function bareHost(host: string): string {
  return host.replace(/^\[|\]$/g, "");
}

export function readHost(raw: string): Host {
  const text = withoutUrlParts(raw.trim());
  // Without brackets, a last group such as ":443" is part of an IPv6 address.
  const [, host = text, port] = /^(\[.*\]|[^:]*):([^:]*)$/.exec(text) ?? [];
  return { name: host.includes(":") ? readAddress(host) : readName(host), port: readPort(port) };
}

function withoutUrlParts(text: string): string {
  const bare = text.replace(/^https:\/\//i, "").replace(/\/$/, "");
  // These are not echoed: a pasted URL may hold a password or a token.
  if (bare.includes("://")) throw refusal("The API is served over https only. Write the name alone, or with https://.");
  if (bare.includes("@")) throw refusal('A name cannot hold a user. Remove everything up to the "@".');
  if (/[/?#]/.test(bare)) throw refusal("A name cannot have a path, a query or a prefix length. Write the name alone.");
  if (/[\s,;]/.test(bare)) throw refusal(`${quoted(bare)} has a space or a separator in it. Give one name per entry.`);
  return bare;
}

function readPort(text: string | undefined): number | null {
  if (text === undefined) return null;
  if (/^\d{1,5}$/.test(text) && Number(text) >= 1 && Number(text) <= 65_535) return Number(text);
  throw refusal(`${quoted(text)} is not a port. Write a number from 1 to 65535 after the colon, or no colon.`);
}

function readName(text: string): string {
  if (text === "") throw refusal("The name is empty. Write one such as api.example.test.");
  const name = toAscii(text).replace(/\.$/, "");
  // Resolvers take a name that ends in a number for an address, however oddly it is spelled.
  if (/(^|\.)(\d+|0x[0-9a-f]*)$/.test(name)) return readAddress(name);
  if (name.length > maxNameLength) throw refusal(`A name has at most ${maxNameLength} characters. Shorten it.`);
  const labels = name.split(".");
  const problem = (labels[0] === "*" && labels.length > 2 ? labels.slice(1) : labels).map(labelProblem).find(Boolean);
  if (problem !== undefined) throw refusal(`${quoted(text)} is not a DNS name: ${problem}.`);
  return name;
}

function toAscii(text: string): string {
  // The added label keeps the URL parser from rewriting numbers, such as 127.1, as addresses.
  const url = `https://${text}.a`;
  if (/^[-.*_a-z0-9\P{ASCII}]+$/iu.test(text) && URL.canParse(url)) {
    const { hostname, href } = new URL(url);
    // The parser can produce Punycode that it then refuses, and a stored name has to read again.
    if (URL.canParse(href)) return hostname.slice(0, -2);
  }
  throw refusal(`${quoted(text)} is not a DNS name. Use letters, digits, "-" and ".".`);
}

function labelProblem(label: string): string | undefined {
  if (label === "") return "it has an empty part. Remove the extra dot";
  if (label.includes("*"))
    return 'a wildcard is the whole first part and has two more after it, as in "*.example.test"';
  if (label.length > maxLabelLength) return `a part between dots has at most ${maxLabelLength} characters`;
  if (!/^[a-z0-9-]+$/.test(label)) return 'it may hold only letters, digits, "-" and "."';
  return /^-|-$/.test(label) ? 'a part cannot start or end with "-"' : undefined;
}

/** Names under airfield.internal reach clusters past their allow-lists, so no user may hold one. */
export function refuseReserved(name: string): void {
  if (`.${name}`.endsWith(".airfield.internal")) {
    throw refusal("Names under airfield.internal are reserved for the platform. Choose another domain.");
  }
}
