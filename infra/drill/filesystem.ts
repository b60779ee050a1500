import { execFileSync } from "node:child_process";
import { closeSync, openSync, rmdirSync, rmSync, statfsSync, writeSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "@airfield/testkit";
import { mountsOf } from "./processes.ts";

const outerMounts = "DRILL_OUTER_MOUNTS";

/** Starts this script again with mounts of its own, which no other process sees and which end with it. */
export function enterOwnMounts(): void {
  if (process.env[outerMounts] !== undefined && process.env[outerMounts] !== mountsOf(process.pid)) return;
  const asUser = process.getuid?.() === 0 ? [] : ["--map-current-user", "--keep-caps"];
  const args = ["env", "unshare", "--mount", ...asUser, "--", ...process.argv];
  process.execve?.("/usr/bin/env", args, { ...process.env, [outerMounts]: mountsOf(process.pid) });
}

export interface SmallFilesystem {
  dir: string;
  /** Takes every byte that is free now. */
  fill(): void;
  empty(): void;
  close(): void;
}

export function mountSmallFilesystem(bytes: number): SmallFilesystem {
  const dir = scratchFolder("drill");
  execFileSync("mount", ["-t", "tmpfs", "-o", `size=${bytes},mode=755`, "drill", dir]);
  const ballast = join(dir, "ballast");
  const block = Buffer.alloc(2 ** 20);
  return {
    dir,
    fill() {
      const file = openSync(ballast, "a");
      try {
        while (statfsSync(dir).bavail > 0) writeSync(file, block);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "ENOSPC") throw error;
      } finally {
        closeSync(file);
      }
    },
    empty: () => rmSync(ballast, { force: true }),
    close() {
      execFileSync("umount", ["--lazy", dir]);
      rmdirSync(dir);
    },
  };
}
