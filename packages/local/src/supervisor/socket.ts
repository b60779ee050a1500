import { closeSync, openSync } from "node:fs";
import { basename, dirname, join } from "node:path";

const maxSocketPathBytes = 107;

export function supervisorSocket(dir: string): string {
  return join(dir, "supervisor.sock");
}

/** Linux cuts long socket paths short, so one in a deep folder is reached through the folder's descriptor. */
export function socketAddress(path: string): { address: string; release: () => void } {
  if (Buffer.byteLength(path) <= maxSocketPathBytes) return { address: path, release: () => {} };
  const folder = openSync(dirname(path), "r");
  return { address: `/proc/self/fd/${folder}/${basename(path)}`, release: () => closeSync(folder) };
}
