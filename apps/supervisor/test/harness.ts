import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ensureSupervisor } from "@airfield/local/supervisor";
import { expect, onTestFinished, vi } from "vitest";

export const program = join(import.meta.dirname, "../src/main.ts");

export const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 20 });

export const shell = (name, script, more = {}) => ({
  name,
  command: "/bin/sh",
  args: ["-c", script],
  env: { PATH: "/usr/bin:/bin" },
  ...more,
});

export const idle = (name, more = {}) => shell(name, "exec sleep 600", more);

export const fileExists = (path) => ({ kind: "exec", command: "/bin/sh", args: ["-c", 'test -e "$0"', path] });

function readProc(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

export const isAlive = (pid) => readProc(pid, "cmdline") !== "";

/** Asks the kernel, not the supervisor. */
export const pidsWithVariable = (variable) =>
  readdirSync("/proc")
    .filter((pid) => /^\d+$/.test(pid) && readProc(pid, "environ").split("\0").includes(variable))
    .map(Number);

/** A supervisor in a scratch folder, shut down when the test ends. */
export async function startSupervisor(folderName = "supervisor") {
  const root = mkdtempSync(join(tmpdir(), "airfield-supervisor-"));
  const dir = join(root, folderName);
  const ensure = () => ensureSupervisor({ dir, program });
  const client = await ensure();
  onTestFinished(async () => {
    await (await ensure()).shutdown();
    rmSync(root, { recursive: true, force: true });
  });
  const processOf = async (group, name = "main") =>
    (await client.status(group)).processes.find((each) => each.name === name);
  return {
    root,
    dir,
    client,
    ensure,
    processOf,
    ready: async (group) => (await client.whenReady(group, 60_000)).processes[0],
    /** Without `revived`, what would start it again is killed first. */
    async kill({ revived = false } = {}) {
      const pid = await client.pid();
      const keeper = Number(/^PPid:\s+(\d+)/m.exec(readProc(pid, "status"))[1]);
      expect(readProc(keeper, "cmdline")).toContain(dir);
      if (!revived) process.kill(keeper, "SIGKILL");
      process.kill(pid, "SIGKILL");
      await until(() => expect(isAlive(pid)).toBe(false));
    },
  };
}
