import { closeSync, openSync } from "node:fs";
import { findProgram, runChecked, runProgram } from "./programs.js";

/**
 * Runs `work` under an exclusive lock on an existing file or folder. The kernel frees the lock when its holders die,
 * so an interrupted run leaves nothing to clean up.
 * @template Result
 * @param {string} path
 * @param {() => void} onWait Called when someone else holds the lock.
 * @param {(lock: number) => Promise<Result>} work
 * @param {AbortSignal} [signal] Ends the wait for the lock.
 * @returns {Promise<Result>}
 */
export async function withLock(path, onWait, work, signal) {
  const flock = findProgram(["flock"]);
  if (!flock) throw new Error("The program flock is not on the PATH. Install the package util-linux.");
  const lock = openSync(path, "r");
  try {
    // The lock belongs to the open file, which this process keeps after flock has exited.
    if ((await runProgram(flock, ["-n", "3"], { lock })).code !== 0) {
      onWait();
      await runChecked(`lock ${path}`, flock, ["3"], { lock, signal });
    }
    return await work(lock);
  } finally {
    closeSync(lock);
  }
}
