import { createHmac, hash } from "node:crypto";
import { isRecord, type JsonObject, withSortedKeys } from "@airfield/domain";
import { appliedFields } from "./ownership.ts";

/** Keyed, since a plain hash of a Secret would let whoever reads Postgres test guesses at it. */
export function keyedDigest(key: string, value: unknown): string {
  return createHmac("sha256", `inventory ${key}`)
    .update(JSON.stringify(withSortedKeys(value)))
    .digest("base64url");
}

const hashes = new WeakMap<object, string>();

function hashOf(part: object): string {
  const known = hashes.get(part) ?? hash("sha256", JSON.stringify(withSortedKeys(part)));
  hashes.set(part, known);
  return known;
}

/** Stands for a manifest in a digest. Its `spec` or `data` is hashed once for as long as its file stays parsed. */
export function outlineOf(object: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, part]) => [key, isRecord(part) ? hashOf(part) : part]));
}

function statedPart(live: unknown, wanted: unknown): unknown {
  if (!isRecord(wanted) || !isRecord(live)) return live ?? null;
  return Object.fromEntries(Object.entries(wanted).map(([key, value]) => [key, statedPart(live[key], value)]));
}

/**
 * What must stay as it was after Airfield's last write for there to be no drift. Comparing with the manifest itself
 * would not do: the server rewrites values ("1000m" is "1"), and webhooks change them.
 */
export function ownPart(live: JsonObject, wanted: JsonObject): unknown {
  return [statedPart(live, wanted), appliedFields(live) ?? null];
}
