import { createHash } from "node:crypto";
import type { InventoryEntry } from "@airfield/db";

/** Changes with whatever Airfield does to these objects. Health counts only for the stamp that it was found at. */
export function stampOf(entries: readonly InventoryEntry[]): string {
  const lines = entries.map(({ key, state, uid, digest, fingerprint }) =>
    [key, state, uid, digest, fingerprint].join(),
  );
  return createHash("sha256").update(lines.sort().join("\n")).digest("base64url").slice(0, 16);
}
