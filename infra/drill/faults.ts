import { setTimeout as sleep } from "node:timers/promises";
import { connectSupervisor } from "@airfield/local";
import { eventually } from "@airfield/testkit";
import type { Fault, Target } from "./plan.ts";
import { childrenOf, signal } from "./processes.ts";
import { patience, type Site } from "./site.ts";

export interface Freeze {
  from: number;
  to: number;
}

/** Ids come from the home's own supervisor, just before they are used, so nothing else is ever struck. */
function strike({ home }: Site, target: Target, name: NodeJS.Signals): Promise<number> {
  const supervisor = connectSupervisor(home.dir);
  return eventually(async () => {
    const pid = target === "supervisor" ? await supervisor.pid() : (await supervisor.status(target))?.processes[0]?.pid;
    if (pid && signal(pid, name)) return pid;
    throw new Error(`${target} did not come back.`);
  }, patience);
}

async function inflict(site: Site, { target, freezeMs }: Fault, stop: AbortSignal): Promise<Freeze[]> {
  const pid = await strike(site, target, freezeMs === null ? "SIGKILL" : "SIGSTOP");
  site.say(`FAULT ${target} ${freezeMs === null ? "killed" : `frozen for ${(freezeMs / 1000).toFixed(1)} s`}`);
  if (freezeMs === null) return [];
  const from = Date.now();
  // Each connection to Postgres is a process of its own.
  const children = target === "postgres" ? childrenOf(pid).filter((child) => signal(child, "SIGSTOP")) : [];
  try {
    await sleep(freezeMs, undefined, { signal: stop });
  } finally {
    for (const frozen of [...children, pid]) signal(frozen, "SIGCONT");
  }
  return [{ from, to: Date.now() }];
}

/** Faults overlap, but not on one target. Nothing is frozen any more when this ends, however it ends. */
export async function inflictFaults(site: Site, faults: Fault[], stop: AbortSignal): Promise<Freeze[]> {
  const latest = new Map<Target, Promise<unknown>>();
  const all = faults.map((fault) => {
    const due = Promise.all([latest.get(fault.target), sleep(fault.atMs, undefined, { signal: stop })]);
    const done = due.then(() => inflict(site, fault, stop));
    latest.set(fault.target, done);
    return done;
  });
  await Promise.allSettled(all);
  return (await Promise.all(all)).flat();
}
