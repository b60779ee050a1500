import { execFile } from "node:child_process";
import { existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { cacheDir, findProgram } from "@airfield/local";
import { unpackPackages, withApt } from "./debian.ts";

const cached = join(cacheDir(), "promtool");

/** conda-forge's Prometheus comes without it. */
async function ensurePromtool(): Promise<string> {
  const found = findProgram(["promtool"]);
  if (found !== undefined || existsSync(cached)) return found ?? cached;
  await withApt("promtool", async (apt) => {
    const dir = `${cached}.partial`;
    const binary = join(dir, "usr/bin/promtool");
    await unpackPackages(apt, ["prometheus"], dir);
    // After Debian 12 it has a package of its own.
    if (!existsSync(binary)) await unpackPackages(apt, ["promtool"], dir);
    renameSync(binary, cached);
    rmSync(dir, { recursive: true });
  });
  return cached;
}

export async function promtool(args: string[], input = ""): Promise<{ passed: boolean; output: string }> {
  const binary = await ensurePromtool();
  return new Promise((resolve) => {
    const child = execFile(binary, args, (error, stdout, stderr) =>
      resolve({ passed: !error, output: stdout + stderr }),
    );
    // It may exit without reading.
    child.stdin?.on("error", () => {}).end(input);
  });
}
