import { refuseFields } from "../errors.ts";
import { quoted } from "../spec/index.ts";

const defaultPort = "2379";

function canonicalEndpoint(text: string): string | undefined {
  const trimmed = text.trim();
  // The API server takes its endpoints as one comma-separated flag, so the host may hold nothing but a name.
  const [, host, port] = /^(?:https:\/\/)?([\w.-]+|\[[\da-f:.]+\])(?::(\d{1,5}))?\/?$/i.exec(trimmed) ?? [];
  const url = host === undefined ? null : URL.parse(`https://${host}`);
  const number = Number(port ?? defaultPort);
  return url === null || number < 1 || number > 65_535 ? undefined : `https://${url.hostname}:${number}`;
}

/** Sorted and without repeats, so that giving the same ones in another order restarts no tenant. */
export function parseEndpoints(texts: readonly string[]): string[] {
  const endpoints = texts.map(canonicalEndpoint);
  const issues = texts.flatMap((text, index) => {
    if (endpoints[index] !== undefined) return [];
    const why = /^\s*http:/i.test(text) ? "has no TLS, which tenants need to prove who they are" : "is not an endpoint";
    return { field: `endpoints[${index}]`, message: `${quoted(text)} ${why}. Write https://HOST:PORT.` };
  });
  if (issues.length > 0) throw refuseFields(issues);
  return [...new Set(endpoints.filter((endpoint) => endpoint !== undefined))].sort();
}
