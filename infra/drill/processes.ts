import { readdirSync, readFileSync } from "node:fs";

function readOrEmpty(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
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

/** Says false when the process is gone. */
export function signal(pid: number, name: NodeJS.Signals): boolean {
  try {
    return process.kill(pid, name);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ESRCH") return false;
    throw error;
  }
}
