import { randomInt } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { canListen, loopback } from "@airfield/local";

export function scratchFolder(purpose: string): string {
  return mkdtempSync(join(tmpdir(), `airfield-${purpose}-`));
}

export function removeFolder(dir: string): void {
  rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
}

const given = new Set<number>();

/** Between the homes' ports and the ephemeral range, so that it is still free after a service was stopped. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(30_000, 32_768);
    if (given.has(port)) continue;
    given.add(port);
    if (await canListen(loopback, port)) return port;
  }
}
