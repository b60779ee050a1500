import { setTimeout as sleep } from "node:timers/promises";
import { readIfPresent, writePrivateFile } from "../machine/files.ts";
import { ensureSupervisor, SupervisorClient, supervisorSocket } from "../supervisor/index.ts";
import { entryPoint, readStamp } from "../toolchain/index.ts";
import { homePath } from "./layout.ts";

export function connectSupervisor(dir: string): SupervisorClient {
  return new SupervisorClient(supervisorSocket(homePath(dir, "supervisor")));
}

export function startSupervisor(dir: string): Promise<SupervisorClient> {
  return ensureSupervisor({ dir: homePath(dir, "supervisor"), program: entryPoint("supervisor") });
}

/**
 * Like `startSupervisor`, but replaces one that other code started, which might refuse what this code declares. The
 * processes run on, and the new supervisor adopts them. The caller holds the home's lock.
 */
export async function startCurrentSupervisor(dir: string): Promise<SupervisorClient> {
  const path = homePath(dir, "supervisorRevision");
  const revision = JSON.stringify([entryPoint("supervisor"), readStamp("worker")]);
  const running = connectSupervisor(dir);
  const outdated = readIfPresent(path) === revision ? undefined : await running.pid();
  if (outdated !== undefined) {
    process.kill(outdated, "SIGTERM");
    while ((await running.pid()) === outdated) await sleep(20);
  }
  const supervisor = await startSupervisor(dir);
  writePrivateFile(path, revision);
  return supervisor;
}

/**
 * Works with the home's supervisor, starting one if need be, since processes outlive a supervisor that was killed.
 * One that was started for this and has nothing to do is ended again. The caller holds the home's lock.
 */
export async function withSupervisor<Result>(
  dir: string,
  work: (supervisor: SupervisorClient) => Promise<Result>,
): Promise<Result> {
  const wasRunning = (await connectSupervisor(dir).pid()) !== undefined;
  const supervisor = await startSupervisor(dir);
  try {
    return await work(supervisor);
  } finally {
    if (!wasRunning && (await isIdle(supervisor))) await supervisor.shutdown();
  }
}

async function isIdle(supervisor: SupervisorClient): Promise<boolean> {
  const groups = await Promise.all((await supervisor.list()).map((name) => supervisor.status(name)));
  return groups.every((group) => !group || group.processes.every(({ pid }) => pid === null));
}
