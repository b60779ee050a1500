import type { InventoryEntry } from "@airfield/db";
import { type Clock, inLanes } from "@airfield/domain";
import { KubernetesError, refOf, type TenantApi } from "@airfield/k8s";
import type { Sighting } from "./objects.ts";

/** From this many objects of one kind in one namespace, a list is cheaper than a read of each. */
const worthAList = 20;
const budgetMs = 10_000;

/** Reads the objects. It throws only if the API server itself is away. */
export async function sightObjects(
  api: TenantApi,
  entries: readonly InventoryEntry[],
  clock: Clock,
): Promise<Map<InventoryEntry, Sighting>> {
  const sightings = new Map<InventoryEntry, Sighting>();
  const deadline = clock.now().getTime() + budgetMs;
  const alike = Map.groupBy(entries, ({ apiVersion, kind, namespace }) => `${apiVersion} ${kind} ${namespace}`);
  const batches = [...alike.values()].flatMap((all) => (all.length < worthAList ? all.map((one) => [one]) : [all]));

  async function read([first, ...others]: InventoryEntry[]): Promise<Map<string, Sighting>> {
    if (first === undefined) return new Map();
    if (clock.now().getTime() > deadline) throw new KubernetesError(0, "Timeout", "the check ran out of time");
    const ref = { ...first, namespace: first.namespace ?? undefined };
    if (others.length === 0) return new Map([[first.name, await api.read(ref)]]);
    return new Map((await api.list(ref)).map((live) => [refOf(live).name, live]));
  }
  await inLanes(batches, async (batch) => {
    const found = await read(batch).catch((error: unknown) => {
      if (error instanceof KubernetesError && error.reason !== "Unreachable") return error;
      throw error;
    });
    for (const entry of batch) sightings.set(entry, found instanceof Map ? found.get(entry.name) : found);
  });
  return sightings;
}
