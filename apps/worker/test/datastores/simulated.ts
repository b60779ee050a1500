import { expect } from "vitest";
import { org } from "./support.ts";

/** A running cluster, with a key `data` under its prefix. */
export async function createTenant(sim, name, options = {}) {
  const { id } = await sim.api.clusters.create.mutate({ org: options.org ?? org, name, spec: options.spec });
  await sim.ready(name, options.org);
  await sim.data(id).put({ data: name, ...options.data });
  const { prefix, user } = await sim.core.store.placements.activeFor(id);
  return { id, name, prefix, user };
}

/** Asks for the deletion, and lets it get as far as it can. */
export async function remove(sim, name) {
  const cluster = await sim.api.clusters.delete.mutate({ org, name });
  await sim.settle();
  return cluster;
}

export async function expectGone(sim, { id }) {
  expect((await sim.core.store.clusters.find(id))?.status.steps).toBeUndefined();
}

export async function expectCause(sim, { id }, cause) {
  const deletion = await sim.api.admin.deletions.get.query({ id });
  expect(deletion.cause).toContain(cause);
  return deletion;
}

/** Lets the next health check happen, and all that follows from it. */
export async function expectHealth(sim, datastore, code) {
  await sim.advance("3s");
  expect((await sim.api.admin.datastores.get.query({ datastore })).health.cause?.code).toBe(code);
}

export async function expectReaped(sim) {
  await sim.advance("3s");
  expect((await sim.api.admin.orphans.list.query({})).items).toEqual([]);
}

export async function whyBlocked(sim, name) {
  await sim.settle();
  const { status } = await sim.api.clusters.get.query({ org, name });
  return status.steps.find(({ state }) => state === "blocked")?.message;
}

export async function addDatastore(sim, name) {
  const etcd = await sim.addEtcd();
  await sim.api.admin.datastores.add.mutate({ name, ...etcd.connection });
  return etcd;
}
