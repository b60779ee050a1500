import { isAirfieldError, parseClusterSpec } from "../src/index.ts";

export const specOf = (input) => parseClusterSpec(input).spec;

export function refusalOf(action) {
  try {
    action();
  } catch (error) {
    if (isAirfieldError(error)) return error;
    throw error;
  }
  throw new Error("The input was accepted.");
}

export const issuesOf = (input) => refusalOf(() => parseClusterSpec(input)).issues;

export function withReversedKeys(value) {
  if (Array.isArray(value)) return value.map(withReversedKeys);
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).reverse();
  return Object.fromEntries(entries.map(([key, child]) => [key, withReversedKeys(child)]));
}

export const certificate = `-----BEGIN CERTIFICATE-----
MIIBjzCCATWgAwIBAgIUdfCnLElpGZLkUJwb03RE7863iTUwCgYIKoZIzj0EAwIw
HTEbMBkGA1UEAwwSbG9naW4uZXhhbXBsZS50ZXN0MB4XDTI2MTIyNTA0MDU0NloX
DTM2MTIyMjA0MDU0NlowHTEbMBkGA1UEAwwSbG9naW4uZXhhbXBsZS50ZXN0MFkw
EwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAErjPZdBcnU75MbtSlDEgVKooT4MVdhYMa
0zPyGTMp+ZdnFp5C7mwHaK0QG5kbOrOYRhOwbNPebhdmWje2XYD+QaNTMFEwHQYD
VR0OBBYEFCyB6cxGJsr7r2EDPUBWYelu/EqRMB8GA1UdIwQYMBaAFCyB6cxGJsr7
r2EDPUBWYelu/EqRMA8GA1UdEwEB/wQFMAMBAf8wCgYIKoZIzj0EAwIDSAAwRQIg
Lj4CAkttAaBcqZoFlRpljfYETzIlMiCqsCsdglP08sgCIQC+nCyiND3nITfLu9PG
1vso7aata6pTVTA939o1zMZZZg==
-----END CERTIFICATE-----
`;
