import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { homePath } from "@airfield/local";
import { eventually, processesOf, tenantClient } from "@airfield/testkit";
import { onTestFinished } from "vitest";

export const org = "default";
export const configMaps = "/api/v1/namespaces/default/configmaps";

export async function kubeconfigOf(platform, name, options = {}) {
  return (await platform.api.clusters.kubeconfig.mutate({ org, name, ...options })).kubeconfig;
}

export async function statusOf(platform, name) {
  return (await platform.api.clusters.get.query({ org, name })).status;
}

export function conditionOf(status, type) {
  return status.conditions.find((condition) => condition.type === type);
}

export async function eventsOf(platform, clusterId, type) {
  return (await platform.api.events.list.query({ org, clusterId, type, limit: 500 })).items;
}

export function filesOf(platform, clusterId) {
  const dir = join(homePath(platform.home, "clusters"), clusterId, "files");
  const describe = (path) => ({ path, mode: statSync(path).mode & 0o777, changed: statSync(path).ctimeMs });
  return { folder: describe(dir), files: readdirSync(dir).map((name) => describe(join(dir, name))) };
}

export async function versionsRunning(platform, clusterId) {
  const processes = await processesOf(platform.home, clusterId);
  return processes.map(({ declaration }) => /kubernetes-([\d.]+)/.exec(declaration.command)[1]);
}

/** Waits until the cluster is Ready again without the change that made `generation`. */
export function untilRolledBack(platform, name, generation) {
  return eventually(async () => {
    const status = await statusOf(platform, name);
    if (status.phase === "Ready" && status.failedGeneration === generation) return status;
    throw new Error(`${name} is not rolled back: ${JSON.stringify(status, null, 1)}`);
  });
}

/** Writes and reads without pause or retry until stopped, and keeps every failure and the names that it wrote. */
export function startTraffic(currentKubeconfig, overrides = {}) {
  const failures = [];
  const written = [];
  let requests = 0;
  let running = true;
  let used = currentKubeconfig();
  let client = tenantClient(used, overrides);
  const ended = (async () => {
    while (running) {
      if (used !== currentKubeconfig()) {
        client.close();
        used = currentKubeconfig();
        client = tenantClient(used, overrides);
      }
      for (const call of [
        ["POST", configMaps, { metadata: { generateName: "traffic-" } }],
        ["GET", `${configMaps}?limit=1`],
      ]) {
        const { status, body } = await client.send(...call).catch((error) => ({ status: 0, body: error.message }));
        requests += 1;
        if (status === 201) written.push(JSON.parse(body).metadata.name);
        if (status !== 200 && status !== 201) failures.push({ status, body });
      }
      await sleep(30);
    }
  })();
  return {
    async stop() {
      running = false;
      await ended;
      client.close();
      return { failures, requests, written };
    },
  };
}

/** A worker in a process of its own, which kills itself after the first effect whose name matches. */
export function spawnWorker(platform, { dieAfter = "$^", environment = {} } = {}) {
  const child = spawn(process.execPath, [join(import.meta.dirname, "crashing-worker.ts"), dieAfter], {
    env: { ...process.env, ...platform.environment, ...environment },
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  let output = "";
  child.stdout.on("data", (chunk) => (output += chunk));
  const died = once(child, "close").then(() => /^died after (.*)$/m.exec(output)?.[1]);
  return {
    died,
    pid: child.pid,
    kill() {
      child.kill("SIGKILL");
      return died;
    },
  };
}
