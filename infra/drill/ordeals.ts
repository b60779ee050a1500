// Faults that each get a quiet platform, and a verdict of their own. Each gives what went wrong, in sentences.
import { setTimeout as sleep } from "node:timers/promises";
import { probeIntervalSeconds } from "@airfield/domain";
import { connectSupervisor } from "@airfield/local";
import { eventually, tenantClient } from "@airfield/testkit";
import { callerOf, startTraffic } from "@airfield/testkit/runtime-contract";
import { monthsOf, untilRight } from "./checks.ts";
import { holdWatch, remainsOnceInForce } from "./key-holder.ts";
import { blackoutFaults } from "./ledgers.ts";
import { signal, startedProcesses } from "./processes.ts";
import { answered, kubeconfigOf, org, patience, type Site } from "./site.ts";
import { actions, configMapsPath, deleteCluster, type Workload } from "./workload.ts";

type Ordeal = (site: Site, workload: Workload) => Promise<string[]>;

const watchEndsWithinMs = 60_000;
const fullDiskMs = 30_000;
const blackoutMs = 4 * probeIntervalSeconds * 1000;

async function revokedWatch(site: Site, { kept }: Workload): Promise<string[]> {
  const holder = await holdWatch(site, kept.name, "watcher");
  const stopTraffic = startTraffic(callerOf(await kubeconfigOf(site.api, kept.name)));
  const faults: string[] = [];
  try {
    await holder.revoke();
    const late = sleep(watchEndsWithinMs, undefined, { ref: false }).then(() => !holder.watch.ended);
    const remains = remainsOnceInForce(holder);
    if (await Promise.race([late, remains.then(() => false)])) faults.push("The watch was open after a minute.");
    faults.push(...(await remains));
  } finally {
    const { failures } = await stopTraffic();
    faults.push(...failures.map(({ client, status, body }) => `Another client, ${client}, got ${status}: ${body}`));
  }
  return faults;
}

/** Calls may fail while it is full. Those that succeed must hold, and none may claim more than is so. */
async function fullDisk(site: Site, { kept }: Workload): Promise<string[]> {
  const { api, disk, home } = site;
  const supervisor = connectSupervisor(home.dir);
  const pids = async (): Promise<string> =>
    `${await supervisor.pid()} and ${(await supervisor.status("worker"))?.processes[0]?.pid}`;
  const before = await pids();
  const holder = await holdWatch(site, kept.name, "hoarder");
  const client = tenantClient(await kubeconfigOf(api, kept.name), { timeoutMs: 3000 });
  const faults = new Set<string>();
  const refilling = setInterval(disk.fill, 100);
  disk.fill();
  const revoking = answered(holder.revoke);
  const backingUp = answered(() => api.backups.create.mutate({ org, name: kept.name }));
  const accepted = Promise.allSettled([revoking, backingUp]);
  for (const end = Date.now() + fullDiskMs; Date.now() < end; await sleep(1000)) {
    const name = `full-${Date.now()}`;
    const written = await client.send("POST", configMapsPath, { metadata: { name } }).catch(() => undefined);
    if (written?.status === 201) kept.configMaps.push(name);
    const state = await holder.revocation().catch(() => undefined);
    for (const fault of state === "inForce" ? await holder.remains() : []) faults.add(`Said to be in force: ${fault}`);
  }
  clearInterval(refilling);
  disk.empty();
  const [, backup] = await accepted;
  if (backup.status === "fulfilled") kept.backupIds.push(backup.value.id);
  await revoking;
  const remains = await remainsOnceInForce(holder);
  const after = await pids();
  const died = after === before ? [] : [`The supervisor and the worker were ${before}, and are now ${after}.`];
  return [...faults, ...remains, ...died];
}

/** All are stopped before any is killed, so that none can start or record anything in between. */
function killAll(): void {
  const stopped = new Set<number>();
  for (let left = startedProcesses(); left.length > 0; left = startedProcesses().filter((pid) => !stopped.has(pid))) {
    for (const pid of left) signal(pid, "SIGSTOP");
    for (const pid of left) stopped.add(pid);
  }
  for (const pid of stopped) signal(pid, "SIGKILL");
}

/** As a power cut would, but for what the kernel has not written yet. It falls just after a write and a revocation. */
async function blackout(site: Site, { kept }: Workload): Promise<string[]> {
  const holder = await holdWatch(site, kept.name, "sleeper");
  const client = tenantClient(await kubeconfigOf(site.api, kept.name));
  await actions.write(site, kept);
  await holder.revoke();
  killAll();
  const killedAt = Date.now();
  await sleep(blackoutMs);
  const startedAt = Date.now();
  const serving = eventually(async () => (await client.send("GET", "/readyz")).status === 200 && Date.now(), patience);
  const [up, servedAt] = await Promise.all([site.home.cli(["up", "--detach"]), serving]);
  if (up.code !== 0) return [`airfield up failed: ${up.stderr}`];
  const remains = await remainsOnceInForce(holder);
  const unexcused = await untilRight(async () => {
    const outages = (await monthsOf(site)).flatMap((month) => month.outages);
    const own = outages.filter(({ clusterId }) => clusterId === kept.id);
    return blackoutFaults(own, { killedAt, startedAt, servedAt: Number(servedAt) });
  });
  return [...remains, ...unexcused];
}

/** Its successor is held to every write that the deleted cluster acknowledged. */
async function undoneDeletion(site: Site, { kept, clusters }: Workload): Promise<string[]> {
  await actions.write(site, kept);
  await deleteCluster(site, kept);
  const { code, stdout, stderr } = await site.home.cli(["cluster", "undelete", kept.name, "--wait", "-o", "json"]);
  if (code !== 0) return [`airfield cluster undelete failed: ${stderr}`];
  clusters.push({ ...kept, id: JSON.parse(stdout).id, deleted: false, backupIds: [] });
  return [];
}

export const ordeals: Record<string, Ordeal> = {
  "a revoked watch": revokedWatch,
  "a full disk": fullDisk,
  "a blackout": blackout,
  "an undone deletion": undoneDeletion,
};
