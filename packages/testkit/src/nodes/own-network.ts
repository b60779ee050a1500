import { spawnSync } from "node:child_process";
import { obstacleVariable } from "./confinement.ts";
import setUp from "./global-setup.ts";
import { hasOwnNetwork } from "./network.ts";

/** For scripts: starts this one again in a network namespace of its own, and runs `work` there. */
export async function inOwnNetwork(work: () => Promise<void>): Promise<void> {
  if (hasOwnNetwork()) return work();
  await setUp();
  if (process.env[obstacleVariable] !== undefined) process.exit(1);
  process.exitCode = spawnSync("unshare", ["--net", "--", ...process.argv], { stdio: "inherit" }).status ?? 1;
}
