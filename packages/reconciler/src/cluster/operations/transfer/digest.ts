import { createHash } from "node:crypto";
import type { PlacementRecord } from "@airfield/db";
import type { StoredEntry } from "@airfield/domain";
import { snapshotOf } from "../../../backups/snapshot.ts";
import type { ReconcilerServices } from "../../../ports.ts";

/** Of entries in order of key. Those with a lease are left out: they may expire between any two reads. */
export class DataDigest {
  private readonly hash = createHash("sha256");

  add(entries: readonly StoredEntry[]): void {
    for (const { key, value, lease } of entries) {
      if (lease === null) this.hash.update(`${key.length} ${value.length} `).update(key).update(value);
    }
  }

  text(): string {
    return this.hash.digest("hex");
  }
}

export async function digestOf(services: ReconcilerServices, placement: PlacementRecord): Promise<string> {
  const digest = new DataDigest();
  for await (const page of (await snapshotOf(services, placement)).pages) digest.add(page);
  return digest.text();
}
