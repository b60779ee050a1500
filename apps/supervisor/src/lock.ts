import { spawnSync } from "node:child_process";
import { fstatSync, openSync, statSync } from "node:fs";

export interface Lock {
  /** False once the file was deleted, after which another process could take the lock too. */
  stillHeld(): boolean;
}

/** Takes a lock that the kernel drops when this process dies, or gives `undefined` when another process has it. */
export function takeLock(path: string): Lock | undefined {
  const file = openSync(path, "a", 0o600);
  // Node has no flock(2). The lock belongs to the open file, so it outlives the command.
  const { status, error, stderr } = spawnSync("flock", ["-n", "3"], { stdio: ["ignore", "ignore", "pipe", file] });
  if (error !== undefined) throw new Error(`Cannot run flock (${error.message}). Install util-linux.`);
  if (status === 1 && stderr.length === 0) return undefined;
  if (status !== 0) throw new Error(`Cannot lock ${path}: ${stderr.toString().trim()}`);
  const { ino } = fstatSync(file);
  return { stillHeld: () => statSync(path, { throwIfNoEntry: false })?.ino === ino };
}
