import { isIPv6 } from "node:net";

/**
 * Names as a sorted set, in the spelling that survives a trip through a certificate. Unlike `canonicalName` this
 * refuses nothing, since it also reads certificates that others have made.
 */
export function nameSet(names: readonly string[]): string[] {
  const spelled = names.map((name) => (isIPv6(name) ? new URL(`https://[${name}]`).hostname.slice(1, -1) : name));
  return [...new Set(spelled.map((name) => name.toLowerCase()))].sort();
}
