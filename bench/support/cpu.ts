import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { connectSupervisor } from "@airfield/local";
import type { Bench } from "./platform.ts";

/** Milliseconds of CPU, by the name of a service or a Kubernetes binary. */
export type CpuTimes = Record<string, number>;

const msPerTick = 10;

function statOf(pid: number): { parent: number; ownMs: number; endedChildrenMs: number } {
  let fields: number[] = [];
  try {
    fields = (readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1) ?? "").split(" ").map(Number);
  } catch {
    // It has just ended.
  }
  const ms = (index: number): number => ((fields[index] ?? 0) + (fields[index + 1] ?? 0)) * msPerTick;
  return { parent: fields[1] ?? 0, ownMs: ms(11), endedChildrenMs: ms(13) };
}

/** What the processes and their children have used so far. */
export function cpuOf(processes: { name: string; pid: number }[]): CpuTimes {
  const all = readdirSync("/proc").flatMap((entry) => (/^\d+$/.test(entry) ? [statOf(Number(entry))] : []));
  const times: CpuTimes = {};
  for (const { name, pid } of processes) {
    const family = [statOf(pid), ...all.filter(({ parent }) => parent === pid)];
    times[name] = family.reduce((sum, { ownMs, endedChildrenMs }) => sum + ownMs + endedChildrenMs, times[name] ?? 0);
  }
  return times;
}

export async function cpuOfHome({ home }: Bench): Promise<CpuTimes> {
  const supervisor = connectSupervisor(home.dir);
  const groups = await Promise.all((await supervisor.list()).map((name) => supervisor.status(name)));
  const processes = groups.flatMap((group) =>
    (group?.processes ?? []).flatMap(({ pid, declaration: { command } }) => {
      const name = group?.name.startsWith("cluster-") ? basename(command) : (group?.name ?? "");
      return pid === null ? [] : [{ name, pid }];
    }),
  );
  return { ...cpuOf(processes), supervisor: statOf(statOf(processes[0]?.pid ?? 0).parent).ownMs };
}

export function cpuSince(before: CpuTimes, after: CpuTimes): CpuTimes {
  return Object.fromEntries(Object.entries(after).map(([name, ms]) => [name, ms - (before[name] ?? 0)]));
}
