import { readdirSync, readFileSync, readlinkSync } from "node:fs";

function readOrEmpty(pid: number, file: string, read: (path: string, as: "utf8") => string = readFileSync): string {
  try {
    return read(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

export function mountsOf(pid: number): string {
  return readOrEmpty(pid, "ns/mnt", readlinkSync);
}

function allPids(): number[] {
  return readdirSync("/proc").map(Number).filter(Number.isInteger);
}

export function childrenOf(parent: number): number[] {
  // The name comes first, in brackets, and may hold spaces.
  return allPids().filter((pid) => readOrEmpty(pid, "stat").split(") ").at(-1)?.split(" ")[1] === String(parent));
}

export function processesNaming(path: string): number[] {
  return allPids().filter((pid) => readOrEmpty(pid, "cmdline").includes(path));
}

/** The drill has mounts of its own, so those who share them are exactly what it started, however detached. */
export function startedProcesses(): number[] {
  const own = mountsOf(process.pid);
  return allPids().filter((pid) => pid !== process.pid && own !== "" && mountsOf(pid) === own);
}

/** Says false when the process is gone. */
export function signal(pid: number, name: NodeJS.Signals): boolean {
  try {
    return process.kill(pid, name);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ESRCH") return false;
    throw error;
  }
}
