import type { HealthCheck, HealthFindings, InventoryEntry, ObjectHealth, SetHealth } from "@airfield/db";
import { hasHealth, objectTitle, overallHealth, sameJson } from "@airfield/domain";
import { KubernetesError } from "@airfield/k8s";
import type { ReconcilerServices } from "../../../ports.ts";
import { withTenant } from "../../../tenant/open.ts";
import { stampOf } from "../set-stamp.ts";
import { announcedAfter } from "./announce.ts";
import { objectHealth } from "./objects.ts";
import { reportsHealth } from "./rules.ts";
import { sightObjects } from "./sightings.ts";
import { awaitingNodes } from "./verdict.ts";

/** For this long after a change, what is not healthy yet is checked each second. */
const followMs = 120_000;
const requestTimeoutMs = 5000;

type Found = Pick<HealthFindings, "report" | "objects">;

const idOf = ({ set, key }: { set: string; key: string }): string => `${set} ${key}`;

async function findObjects(
  services: ReconcilerServices,
  { cluster, nodes, basis, last }: HealthCheck,
  entries: readonly InventoryEntry[],
): Promise<ObjectHealth[]> {
  const before = new Map(last.objects.map((object) => [idOf(object), object]));
  // A CRD can have megabytes, and stays established.
  const unchanged = basis === last.basis && last.report?.problem === null;
  const settled = (entry: InventoryEntry): boolean =>
    unchanged && entry.kind === "CustomResourceDefinition" && !before.has(idOf(entry));
  const toRead = entries.filter((entry) => hasHealth(entry) && reportsHealth(entry) && !settled(entry));
  const sightings = await withTenant(services, cluster.id, (api) => sightObjects(api, toRead, services.clock), {
    timeoutMs: requestTimeoutMs,
  });
  const circumstances = { nodes, now: services.clock.now() };
  return toRead.flatMap((one) => objectHealth(one, sightings.get(one), before.get(idOf(one)), circumstances) ?? []);
}

function sumUp(check: HealthCheck, entries: InventoryEntry[], objects: ObjectHealth[], now: Date): SetHealth[] {
  const bySet = Map.groupBy(entries, ({ set }) => set);
  const found = new Map(objects.map((object) => [idOf(object), object]));
  return check.sets.map(({ name, state }) => {
    const own = bySet.get(name) ?? [];
    const health = overallHealth(
      own.flatMap((entry) => {
        const object = found.get(idOf(entry));
        return object ? [{ title: objectTitle(entry), health: object }] : [];
      }),
    );
    const before = check.last.report?.sets.find((set) => set.name === name)?.announced ?? null;
    // Objects that are not applied were not looked at, so they may be the very ones that ailed.
    const whole = own.every((entry) => entry.state === "applied") && state !== "removing";
    const announced = whole || health.state === "unhealthy" ? announcedAfter(before, health.state, now) : before;
    return { name, stamp: stampOf(own), health, announced };
  });
}

async function find(services: ReconcilerServices, check: HealthCheck): Promise<Found> {
  const { cluster, occasion, last } = check;
  try {
    const entries = await services.store.inventory.list(cluster.id);
    const objects = await findObjects(services, check, entries);
    return { report: { occasion, problem: null, sets: sumUp(check, entries, objects, services.clock.now()) }, objects };
  } catch (error) {
    const away = error instanceof KubernetesError;
    if (!away) services.log.error({ error, clusterId: cluster.id }, "a health check failed");
    const problem = away ? "The API server does not answer." : "The worker failed; its log has the cause.";
    return { report: { occasion, problem, sets: last.report?.sets ?? [] }, objects: last.objects };
  }
}

function followUntil({ basis, last }: HealthCheck, { report, objects }: Found, now: Date): Date | null {
  // The first node changes the basis, so nothing that waits for one needs following.
  const open = objects.some(({ state, step }) => state !== "healthy" && step !== awaitingNodes.message);
  if (!open && !report?.problem) return null;
  const news = basis !== last.basis || report?.problem !== last.report?.problem;
  return news ? new Date(now.getTime() + followMs) : last.followUntil;
}

/** Finds out whether the objects that Airfield keeps in a cluster run. It writes only what is news, and only to Postgres. */
export async function checkHealth(services: ReconcilerServices, clusterId: string): Promise<void> {
  const { store, clock } = services;
  const check = await store.health.toCheck(clusterId);
  if (check === undefined) return;
  const { cluster, basis, last } = check;
  const found = await find(services, check);
  if (basis === last.basis && sameJson(found, { report: last.report, objects: last.objects })) return;

  const findings = { ...found, basis, followUntil: followUntil(check, found, clock.now()) };
  await store.transaction(async (tx) => {
    if (!(await tx.health.save(check, findings))) return;
    for (const { name, health, announced } of found.report?.sets ?? []) {
      const before = last.report?.sets.find((set) => set.name === name)?.announced;
      if (announced === null || announced.state === before?.state) continue;
      const message = announced.state === "healthy" ? `${name} is healthy again.` : `${name}: ${health.message}`;
      await tx.events.appendForCluster(cluster, `cluster.set_${announced.state}`, message, { set: name });
    }
  });
}
