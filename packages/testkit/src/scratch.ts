import { randomInt } from "node:crypto";
import { existsSync, mkdtempSync, rmSync, statfsSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { canListen, loopback } from "@airfield/local";

export function scratchFolder(purpose: string, parent = tmpdir()): string {
  return mkdtempSync(join(parent, `airfield-${purpose}-`));
}

const memory = "/dev/shm";
const roomForStores = 4 * 2 ** 30;

function hasRoomInMemory(): boolean {
  if (!existsSync(memory)) return false;
  const { bavail, bsize } = statfsSync(memory);
  return bavail * bsize >= roomForStores;
}

/** etcd fails requests when its disk stalls for five seconds. So tests keep it in memory, while benchmarks use the disk. */
export function storeFolder(): string {
  const inMemory = process.env.VITEST !== undefined && hasRoomInMemory();
  return scratchFolder("etcd", inMemory ? memory : tmpdir());
}

export function removeFolder(dir: string): void {
  rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
}

/** Keeps the port from every other test process until this one ends. The kernel frees an abstract socket by itself. */
function reserve(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const claim = createServer().once("error", () => resolve(false));
    claim.listen(`\0airfield-test-port-${port}`, () => resolve(true)).unref();
  });
}

/** Between the homes' ports and the ephemeral range, and reserved, so that it is still free after a service was stopped. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(30_000, 32_768);
    if ((await reserve(port)) && (await canListen(loopback, port))) return port;
  }
}
