import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { kubernetesBinary, pins, type RunResult, runProgram } from "@airfield/local";
import { removeFolder, scratchFolder } from "./scratch.ts";

/** Runs the real kubectl. `kubeconfig` is the file's text. */
export async function kubectl(
  kubeconfig: string,
  args: string[],
  { stdin, env }: { stdin?: string; env?: Record<string, string> } = {},
): Promise<RunResult> {
  // Without a server, kubectl would fall back to a default address.
  if (!/\bserver\b/.test(kubeconfig)) throw new Error("Give kubectl the text of a kubeconfig that names a server.");
  const dir = scratchFolder("kubectl");
  try {
    const path = join(dir, "config");
    writeFileSync(path, kubeconfig, { mode: 0o600 });
    const flags = [`--kubeconfig=${path}`, `--cache-dir=${dir}`];
    const binary = kubernetesBinary(pins.kubernetes.default, "kubectl");
    return await runProgram(binary, [...flags, ...args], { stdin, env: { ...process.env, ...env }, timeout: 120_000 });
  } finally {
    removeFolder(dir);
  }
}
