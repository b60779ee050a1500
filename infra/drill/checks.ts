import { existsSync, readdirSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { backupLimits, type ClusterView, errorMessage, type UsageReport } from "@airfield/domain";
import { connectSupervisor, homePath, platformStatus, serviceNames } from "@airfield/local";
import { eventually, servedCertificate, tenantClient } from "@airfield/testkit";
import type { Freeze } from "./faults.ts";
import { eventFaults, usageFaults } from "./ledgers.ts";
import { processesNaming } from "./processes.ts";
import { everyItem, isSettled, kubeconfigOf, org, patience, type Site } from "./site.ts";
import { configMapsPath, type Promised } from "./workload.ts";

/** Looks until nothing is wrong or patience runs out, and gives what was wrong at the last look. */
export async function untilRight(look: () => Promise<string[]>): Promise<string[]> {
  let faults: string[] = [];
  await eventually(async () => {
    faults = await look().catch((error: unknown) => [errorMessage(error)]);
    return faults.length === 0;
  }, patience).catch(() => undefined);
  return faults;
}

function describe({ name, generation, status }: ClusterView): string {
  const { phase, observedGeneration, rotation, conditions } = status;
  const failing = conditions.filter((one) => one.status !== "True").map(({ type, message }) => `${type}: ${message}`);
  const state = `${name} is ${phase} at generation ${observedGeneration} of ${generation}`;
  return [`${state}${rotation ? `, rotating (${rotation.stage})` : ""}.`, ...failing].join(" ");
}

async function clusterFaults({ api }: Site, view: ClusterView, promised: Promised | undefined): Promise<string[]> {
  const { name, spec, status } = view;
  if (promised === undefined || promised.deleted) return [`${name} should not exist. ${describe(view)}`];
  if (!isSettled(view)) return [describe(view)];
  if (!isDeepStrictEqual(spec.endpoint.extraSans, promised.extraSans)) return [`${name} lost its last update.`];
  const certificate = await servedCertificate(status.directEndpoint ?? "");
  const { body } = await tenantClient(await kubeconfigOf(api, name)).send("GET", configMapsPath);
  return [
    ...promised.extraSans.filter((san) => !certificate.checkHost(san)).map((san) => `${name} does not serve ${san}.`),
    ...promised.configMaps.filter((one) => !body.includes(`"${one}"`)).map((one) => `${name} lost ConfigMap ${one}.`),
  ];
}

export async function convergenceFaults(site: Site, clusters: Promised[]): Promise<string[]> {
  const { api, home } = site;
  const down = (await platformStatus(home.dir)).services.filter(({ ready }) => !ready);
  if (down.length > 0) return down.map(({ name }) => `The service ${name} is not ready.`);
  const views = await everyItem((page) => api.clusters.list.query({ org, ...page }));
  const backups = await everyItem((page) => api.backups.list.query({ org, ...page }));
  const { rotation, warnings } = await api.admin.masterKey.get.query();
  const faults = [...warnings, ...(rotation ? [rotation.message] : [])];
  for (const view of views)
    faults.push(
      ...(await clusterFaults(
        site,
        view,
        clusters.find(({ id }) => id === view.id),
      )),
    );
  for (const { id, name, deleted, backupIds } of clusters) {
    if (!deleted && !views.some((view) => view.id === id)) faults.push(`${name} is gone.`);
    // A backup may fail in an outage, and say so. Only the newest failures are kept.
    const failures = backups.filter(({ clusterId, state }) => clusterId === id && state === "failed");
    const lost = backupIds.filter((backupId) => !backups.some((backup) => backup.id === backupId));
    if (failures.length < backupLimits.failed) faults.push(...lost.map((one) => `Backup ${one} of ${name} is gone.`));
  }
  const unfinished = backups.filter(({ state }) => state === "pending" || state === "running");
  return [...faults, ...unfinished.map(({ id, state }) => `Backup ${id} is still ${state}.`)];
}

export async function deliveryFaults({ api, receiver }: Site, clusters: Promised[]): Promise<string[]> {
  const stored = await everyItem((page) => api.events.list.query({ org, ...page }));
  const unsigned = receiver.requests.filter(({ verified, body }) => !verified && body !== "");
  return [
    ...eventFaults(
      stored,
      receiver.events,
      clusters.map(({ id }) => id),
    ),
    ...unsigned.map(({ headers }) => `Event ${headers["webhook-id"]} came with a wrong signature.`),
  ];
}

export function monthsOf({ api, receiver }: Site): Promise<UsageReport[]> {
  const periods = new Set([...receiver.events.values()].map(({ timestamp }) => timestamp.slice(0, "2027-01".length)));
  return Promise.all([...periods].map((period) => api.usage.get.query({ org, period })));
}

export async function billingFaults(site: Site, clusters: Promised[], freezes: Freeze[]): Promise<string[]> {
  return usageFaults(
    (await monthsOf(site)).flatMap(({ items }) => items),
    [...site.receiver.events.values()],
    clusters.map(({ id }) => id),
    freezes,
  );
}

/** With every cluster deleted, only the completed backups may be left. */
export async function leftovers({ api, home }: Site): Promise<string[]> {
  const filesIn = (entry: "clusters" | "routes" | "backups"): string[] =>
    existsSync(homePath(home.dir, entry)) ? readdirSync(homePath(home.dir, entry)) : [];
  const scan = await api.admin.datastores.scan.mutate({ datastore: "local" });
  const { clusters: placed } = await api.admin.datastores.get.query({ datastore: "local" });
  const orphans = await everyItem((page) => api.admin.orphans.list.query(page));
  const groups = await connectSupervisor(home.dir).list();
  const backups = await everyItem((page) => api.backups.list.query({ org, ...page }));
  const completed = backups.filter(({ state }) => state === "completed").map(({ id }) => id);
  const files = filesIn("backups");
  const owned = completed.map((id) => files.find((file) => file.includes(id) && file.endsWith(".backup")));
  const left = [
    ...scan.items.map(({ kind, name }) => `The etcd ${kind} ${name}`),
    ...placed.map(({ prefix }) => `The placement ${prefix}`),
    ...orphans.map(({ kind, name }) => `The orphan ${kind} ${name}`),
    ...groups.filter((group) => !serviceNames.some((name) => name === group)).map((group) => `The group ${group}`),
    ...processesNaming(homePath(home.dir, "clusters")).map((pid) => `Process ${pid}`),
    ...filesIn("clusters").map((name) => `The folder of ${name}`),
    ...filesIn("routes")
      .filter((name) => !name.startsWith("_"))
      .map((name) => `The route ${name}`),
    ...files.filter((file) => !owned.includes(file)).map((file) => `The file ${file}`),
  ];
  const lost = completed.filter((_, index) => owned[index] === undefined);
  return [...left.map((thing) => `${thing} is left.`), ...lost.map((id) => `Backup ${id} has no file.`)];
}
