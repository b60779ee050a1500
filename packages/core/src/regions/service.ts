import type { Repositories } from "@airfield/db";
import { conflict, type RegionView } from "@airfield/domain";
import { regionAction } from "../audit-actions.ts";
import type { Call } from "../call.ts";
import { untilPoolHasLeft } from "../pool/vacate.ts";
import { announceRegion, findRegion, type LoadedRegion, type RegionRef, regionViewOf } from "./read.ts";

/** `decide` gives the new state, and the verb for the audit log. */
async function changeState(
  call: Call,
  reference: string,
  decide: (tx: Repositories, region: LoadedRegion) => Promise<[LoadedRegion["state"], string]>,
): Promise<RegionView> {
  const { id } = await findRegion(call, reference);
  const { before, state } = await call.store.transaction(async (tx) => {
    await tx.regions.lockAll();
    const region = await findRegion(call, id, tx);
    const [next, verb] = await decide(tx, region);
    await tx.regions.setState(region, next);
    const { clusters, orphans } = region;
    await tx.audit.record(call.actor, regionAction(region, verb, { was: region.state, clusters, orphans }));
    return { before: region, state: next };
  });
  if (before.state === "lost" || state === "lost") await announceRegion(call, id);
  return regionViewOf({ ...before, state });
}

/** A cordoned region keeps its clusters and takes no new ones. */
export function cordonRegion(call: Call, ref: RegionRef): Promise<RegionView> {
  return changeState(call, ref.region, async (_, { name, state }) => {
    if (state === "lost") throw conflict(`Region ${name} is lost, so it takes no clusters as it is.`);
    return ["cordoned", "cordon"];
  });
}

/** Also puts a region that was declared lost back in service. */
export function uncordonRegion(call: Call, ref: RegionRef): Promise<RegionView> {
  return changeState(call, ref.region, async (tx, { id, name }) => {
    if ((await tx.regions.all()).some((other) => other.name === name && other.id !== id && other.state !== "lost")) {
      throw conflict(`Another region has taken the name ${name}. Remove that one first.`);
    }
    return ["active", "uncordon"];
  });
}

const namedClusters = 20;

async function uses(tx: Repositories, { id, clusters, pooled, orphans, datastores }: LoadedRegion): Promise<string[]> {
  const some = await tx.clusters.list({ regionId: id }, namedClusters);
  const names = some.map(({ organizationName, name }) => `${organizationName}/${name}`).join(", ");
  const more = clusters > some.length ? ` and ${clusters - some.length} more` : "";
  const tied = datastores.filter(({ regionId }) => regionId === id).map(({ name }) => name);
  return [
    ...(clusters > 0 ? [`Delete its clusters: ${names}${more}.`] : []),
    ...(pooled > 0 ? [`Its pooled control planes (${pooled}) are retired once nothing else is left.`] : []),
    ...(orphans > 0 ? [`Have its orphans (${orphans}) reaped, or write them off.`] : []),
    ...(tied.length > 0 ? [`Untie or remove its datastores: ${tied.join(", ")}.`] : []),
  ];
}

async function clearOfPool(call: Call, region: LoadedRegion): Promise<void> {
  const { id, name, state, pooled } = region;
  if (pooled === 0 || (await uses(call.store, { ...region, pooled: 0 })).length > 0) return;
  if (state === "active") await cordonRegion(call, { region: id });
  await untilPoolHasLeft(call.clock, `Region ${name}`, () => call.store.warm.count({ regionId: id }));
}

/** A region that is in use can only be declared lost, and stays listed for as long as anything names it. */
export async function removeRegion(call: Call, input: RegionRef & { lost?: boolean }): Promise<RegionView> {
  if (!input.lost) await clearOfPool(call, await findRegion(call, input.region));
  return changeState(call, input.region, async (tx, region) => {
    const remedies = await uses(tx, region);
    if (remedies.length === 0) return ["removed", "remove"];
    if (input.lost) return ["lost", "declare_lost"];
    if (region.state !== "lost") remedies.push("If the region is gone for good, declare it lost instead.");
    throw conflict(`Region ${region.name} is in use. ${remedies.join(" ")}`);
  });
}
