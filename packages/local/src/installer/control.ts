import { existsSync, rmSync } from "node:fs";
import { AirfieldError } from "@airfield/domain";
import { openHome } from "../home/home.ts";
import { homePath } from "../home/layout.ts";
import { readSecrets } from "../home/secrets.ts";
import type { ServiceName } from "../home/service-names.ts";
import { connectSupervisor, startSupervisor, withSupervisor } from "../home/supervision.ts";
import type { GroupInput, SupervisorClient } from "../supervisor/index.ts";
import { withLock } from "../toolchain/index.ts";
import { enableEtcdAuthentication, etcdClientEnvironment } from "./etcd.ts";
import { etcdOf, postgresOf, valkeyOf } from "./instances.ts";
import { postgresClientEnvironment } from "./postgres.ts";
import { valkeyUrl } from "./valkey.ts";

/** Takes one line of progress or warning. */
export type Report = (line: string) => void;

const readyTimeoutMs = 180_000;

export function withHomeLock<Result>(
  dir: string,
  report: Report,
  work: () => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  const onWait = (): void => report("Waiting for another airfield command on this home");
  function sweepAndWork(): Promise<Result> {
    // A backup that was killed has left its unencrypted copies of the stores.
    rmSync(homePath(dir, "archiveDraft"), { recursive: true, force: true });
    return work();
  }
  return withLock(dir, onWait, sweepAndWork, signal);
}

/** Returns once the service is ready. One that runs as declared is left alone. */
export async function runService(supervisor: SupervisorClient, group: GroupInput): Promise<void> {
  await supervisor.declare(group);
  await supervisor.start(group.name);
  await supervisor.whenReady(group.name, readyTimeoutMs);
}

/** Stops clusters and services, and keeps their data. */
export async function down(dir: string, report: Report): Promise<void> {
  if (!existsSync(homePath(dir, "supervisor"))) return;
  // Processes outlive a supervisor that was killed, and only a new one can find them.
  await withHomeLock(dir, report, async () => (await startSupervisor(dir)).shutdown());
}

function withService<Result>(
  dir: string,
  name: ServiceName,
  report: Report,
  work: (supervisor: SupervisorClient) => Promise<Result>,
): Promise<Result> {
  return withHomeLock(openHome(dir).dir, report, () =>
    withSupervisor(dir, async (supervisor) => {
      if (await supervisor.status(name)) return work(supervisor);
      throw new AirfieldError("unavailable", `${name} has never run in this home. Run airfield up.`);
    }),
  );
}

export function stopService(dir: string, name: ServiceName, report: Report): Promise<void> {
  return withService(dir, name, report, (supervisor) => supervisor.stop(name));
}

async function stoppedNeeds(supervisor: SupervisorClient, name: ServiceName): Promise<string[]> {
  const needs = name === "web" || name === "worker" ? ["postgres", "valkey"] : [];
  const groups = await Promise.all(needs.map((need) => supervisor.status(need)));
  return needs.filter((_, index) => groups[index]?.stopped !== false);
}

export function startService(dir: string, name: ServiceName, report: Report): Promise<void> {
  return withService(dir, name, report, async (supervisor) => {
    await supervisor.start(name);
    const missing = await stoppedNeeds(supervisor, name);
    if (missing.length > 0) return report(`warning: ${name} cannot be ready until you start ${missing.join(" and ")}.`);
    await supervisor.whenReady(name, readyTimeoutMs);
    // Its data may have been deleted while it was stopped.
    if (name === "etcd") await enableEtcdAuthentication(etcdOf(openHome(dir)));
  });
}

export async function serviceLogs(dir: string, name: ServiceName, lines: number, report: Report): Promise<string[]> {
  // Without the lock where possible, so that logs can be read while `up` waits for this very service.
  const running = connectSupervisor(dir);
  if (await running.status(name).catch(() => undefined)) return running.tail(name, name, lines);
  return withService(dir, name, report, (supervisor) => supervisor.tail(name, name, lines));
}

/** The variables with which a store's own client connects as its admin. */
export function serviceEnvironment(dir: string, name: "postgres" | "valkey" | "etcd"): Record<string, string> {
  const home = openHome(dir);
  if (name === "etcd") return etcdClientEnvironment(etcdOf(home));
  if (name === "postgres") return postgresClientEnvironment(postgresOf(home, readSecrets(dir)));
  const valkey = valkeyOf(home, readSecrets(dir));
  return { VALKEY_URL: valkeyUrl(valkey), REDISCLI_AUTH: valkey.password };
}
