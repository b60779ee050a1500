import { readFileSync, writeFileSync } from "node:fs";
import { poolOrganizationName, StaleEpochError } from "@airfield/domain";
import { createAuthority, generateMasterKeyFile } from "@airfield/pki";
import { readKubeconfig } from "@airfield/testkit";
import { simulate } from "@airfield/testkit/simulation";
import { expect, it } from "vitest";
import { inStore } from "../datastores/support.ts";
import { eventsOf, org } from "../support.ts";

async function warmOf(sim) {
  const planes = (await sim.api.admin.pools.list.query()).items.flatMap((pool) => pool.planes);
  expect(planes).toMatchObject([{ state: "ready" }]);
  return planes[0].id;
}

async function withPool(options = {}) {
  const sim = await simulate({ settings: { AIRFIELD_WARM_POOL: "1" }, ...options });
  await sim.api.orgs.create.mutate({ name: "other" });
  return { sim, warm: await warmOf(sim) };
}

it("keeps a warm control plane that shows nowhere but in the pool, and is billed to nobody", async () => {
  const { sim, warm } = await withPool();
  expect(sim.runtime.processes(warm)).toHaveLength(3);
  const { admin } = sim.api;
  expect((await admin.clusters.list.query({})).items).toEqual([]);
  expect((await admin.certificates.list.query({})).items).toEqual([]);
  expect((await admin.orgs.list.query({})).items.map(({ name }) => name)).toEqual(["default", "other"]);
  expect((await admin.overview.query()).clusters).toEqual({});
  expect(await admin.datastores.get.query({ datastore: "local" })).toMatchObject({ tenants: 0, clusters: [] });
  expect(await sim.core.store.organizations.findBySlug(poolOrganizationName)).toBeUndefined();
  expect(await sim.sql(`SELECT type FROM "Event" WHERE "clusterId" IS NOT NULL`)).toEqual([]);
  expect(await sim.sql(`SELECT id FROM "UsageInterval"`)).toEqual([]);
});

it("has its keys sealed anew by a rotation of the master key", async () => {
  const { sim } = await withPool();
  const keyFile = sim.environment.AIRFIELD_MASTER_KEY_FILE;
  writeFileSync(keyFile, generateMasterKeyFile(readFileSync(keyFile, "utf8")));
  await sim.advance("5s");
  await sim.api.admin.masterKey.rotate.mutate();
  await sim.advance("1m", { every: "15s" });
  expect(await sim.api.admin.masterKey.get.query()).toMatchObject({
    rotation: null,
    keys: [{ state: "current" }, { state: "former", values: 0 }],
  });
});

it("leaves the warm control plane alone for a spec that does not fit, a dry run and a create that is refused", async () => {
  const { sim, warm } = await withPool();
  const { create } = sim.api.clusters;
  const own = await createAuthority({ commonName: "own", lifetimeSeconds: 400 * 86_400, now: new Date() });
  const cold = [
    { spec: { timeZone: "Europe/Berlin", endpoint: { hostname: "taken.example.test" } } },
    { spec: { version: "1.33" } },
    { spec: { replicas: 2 } },
    { spec: { network: { clusterDomain: "other.local" } } },
    { certificateAuthority: own },
    { asleep: true },
  ];
  for (const [index, input] of cold.entries()) {
    expect((await create.mutate({ org, name: `cold-${index}`, ...input })).id).not.toBe(warm);
  }
  expect((await create.mutate({ org, name: "rehearsed", dryRun: true })).id).not.toBe(warm);
  await expect(create.mutate({ org, name: "cold-0" })).rejects.toThrow("exists already");
  const spec = { endpoint: { hostname: "taken.example.test" } };
  await expect(create.mutate({ org, name: "late", spec })).rejects.toThrow("belongs to cluster cold-0");
  await expect(sim.api.admin.moves.start.mutate({ cluster: warm })).rejects.toThrow(/no cluster/i);
  expect(await sim.api.admin.moves.drain.mutate({ datastore: "local" })).toEqual({ moves: [], skipped: [] });
  expect((await create.mutate({ org, name: "cordoned" })).id).not.toBe(warm);
  await sim.api.admin.datastores.uncordon.mutate({ datastore: "local" });

  for (const { name } of (await sim.api.clusters.list.query({ org })).items) {
    await sim.api.clusters.delete.mutate({ org, name });
  }
  expect(await warmOf(sim)).toBe(warm);
});

it("survives a crash in mid-claim: before the commit it stays in the pool, after it the cluster converges", async () => {
  const { sim, warm } = await withPool();
  const processes = sim.runtime.processes(warm);
  const wanted = { org, name: "shop", spec: { endpoint: { hostname: "shop.example.test" } } };

  // The create's last write is its event, so this cuts it off with the control plane handed over.
  await sim.sql(`
    CREATE FUNCTION cut_off() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'cut off'; END $$;
    CREATE TRIGGER cut_off BEFORE INSERT ON "Event" EXECUTE FUNCTION cut_off()`);
  await expect(sim.api.clusters.create.mutate(wanted)).rejects.toMatchObject({ data: { httpStatus: 500 } });
  await sim.sql("DROP FUNCTION cut_off CASCADE");
  expect(await warmOf(sim)).toBe(warm);
  await expect(sim.api.clusters.get.query({ org, name: "shop" })).rejects.toThrow("shop");

  const { store } = sim.core;
  const epoch = await store.leases.acquire(warm, "a reconcile that began before the claim", 60);
  expect((await sim.api.clusters.create.mutate(wanted)).id).toBe(warm);
  await expect(store.transaction((tx) => tx.leases.fence(warm, epoch))).rejects.toThrow(StaleEpochError);
  const crash = sim.crashAfter(/store the certificates/);
  await sim.stepUntil(() => crash.effect);
  sim.startWorker();

  expect((await sim.ready("shop")).status.endpoint).toContain("shop.example.test");
  expect(sim.runtime.processes(warm)).toEqual(processes);
  const history = (await eventsOf(sim, warm)).map(({ type }) => type);
  expect(history.slice(0, 3)).toEqual(["cluster.created", "cluster.certificates_issued", "cluster.ready"]);
  const metered = `SELECT "clusterName" FROM "UsageInterval" WHERE meter = 'controlPlane'`;
  expect(await sim.sql(metered)).toEqual([{ clusterName: "shop" }]);
});

it("gives a warm control plane to only one of two creates at once, and starts the other cold", async () => {
  const { sim, warm } = await withPool();
  const refs = [org, "other"].map((owner) => ({ org: owner, name: "raced" }));
  const created = await Promise.all(refs.map((ref) => sim.api.clusters.create.mutate(ref)));
  expect(created.filter(({ id }) => id === warm)).toHaveLength(1);
  const authorityOf = async (ref) => readKubeconfig((await sim.api.clusters.kubeconfig.mutate(ref)).kubeconfig).ca;
  const winner = refs[created.findIndex(({ id }) => id === warm)];
  const beforeAnyReconcile = await authorityOf(winner);
  expect((await sim.api.clusters.get.query(winner)).status.phase).toBe("Provisioning");

  const clusters = [await sim.ready("raced"), await sim.ready("raced", "other")];
  const authorities = new Set([beforeAnyReconcile, await authorityOf(refs[0]), await authorityOf(refs[1])]);
  expect(authorities.size).toBe(2);
  expect(new Set(clusters.map(({ status }) => status.datastore?.prefix)).size).toBe(2);
  expect((await sim.api.admin.pools.list.query()).items).toMatchObject([{ claimedLastDay: 1 }]);
});

it("claims nothing for a cluster that is restored from a backup", async () => {
  const { sim } = await withPool();
  await sim.api.clusters.create.mutate({ org, name: "original" });
  await sim.ready("original");
  const { id } = await sim.api.backups.create.mutate({ org, name: "original" });
  await sim.advance("5s");
  const warm = await warmOf(sim);
  expect((await sim.api.backups.restoreAsNew.mutate({ org, id, name: "copy" })).id).not.toBe(warm);
  expect(await warmOf(sim)).toBe(warm);
});

it("never takes a control plane back, and clears its own from a datastore that is being removed", async () => {
  const { sim, warm: used } = await withPool({ etcd: {} });
  expect((await sim.api.clusters.create.mutate({ org, name: "shop" })).id).toBe(used);
  await sim.api.clusters.delete.mutate({ org, name: "shop" });
  await sim.advance("5s");
  const warm = await warmOf(sim);
  expect(warm).not.toBe(used);
  expect(await sim.runtime.list()).toEqual([warm]);

  expect(await sim.api.admin.datastores.remove.mutate({ datastore: "local" })).toMatchObject({ state: "removed" });
  expect(await sim.runtime.list()).toEqual([]);
  expect(await inStore(sim.etcd)).toEqual([]);
  expect(await sim.sql(`SELECT type FROM "Event" WHERE "clusterId" = $1`, [warm])).toEqual([]);
});
