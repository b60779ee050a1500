import { readFileSync, writeFileSync } from "node:fs";
import { type Observation, poolOrganizationName, StaleEpochError } from "@airfield/domain";
import { createAuthority, generateMasterKeyFile } from "@airfield/pki";
import { eventually, pidsOf, readKubeconfig, startPlatform, type TestPlatform, tenantClient } from "@airfield/testkit";
import pg from "pg";
import { afterAll, beforeAll, expect, it } from "vitest";
import { backUp } from "../backups/support.ts";
import { inStore } from "../datastores/support.ts";
import { configMaps, eventsOf, kubeconfigOf, org, spawnWorker, statusOf } from "../support.ts";
import { deleteClusters } from "./support.ts";

// The cases follow one another: each takes the pool as the one before left it.
let p: TestPlatform;
beforeAll(async () => {
  p = await startPlatform({ settings: { AIRFIELD_WARM_POOL: "1", AIRFIELD_LEASE_DURATION: "2s" } });
  await p.api.orgs.create.mutate({ name: "other" });
});
afterAll(() => p?.close());

const planes = async () => (await p.api.admin.pools.list.query()).items.flatMap((pool) => pool.planes);

async function readyPlane(): Promise<string> {
  return eventually(async () => {
    const all = await planes();
    expect(all).toMatchObject([{ state: "ready" }]);
    return all[0].id;
  });
}

async function write(kubeconfig: string): Promise<number> {
  return (await tenantClient(kubeconfig).send("POST", configMaps, { metadata: { generateName: "x-" } })).status;
}

it("keeps a plane that shows nowhere but in the pool, and is billed to nobody", async () => {
  expect(await pidsOf(p.home, await readyPlane())).toHaveLength(3);
  const { admin } = p.api;
  expect((await admin.clusters.list.query({})).items).toEqual([]);
  expect((await admin.certificates.list.query({})).items).toEqual([]);
  expect((await admin.orgs.list.query({})).items.map(({ name }) => name)).toEqual(["default", "other"]);
  expect((await admin.overview.query()).clusters).toEqual({});
  expect(await admin.datastores.get.query({ datastore: "local" })).toMatchObject({ tenants: 0, clusters: [] });
  expect(await p.core.store.organizations.findBySlug(poolOrganizationName)).toBeUndefined();
  expect(await p.sql(`SELECT type FROM "Event" WHERE "clusterId" IS NOT NULL`)).toEqual([]);
  expect(await p.sql(`SELECT id FROM "UsageInterval"`)).toEqual([]);
});

it("has its keys sealed anew by a rotation of the master key", async () => {
  const keyFile = p.environment.AIRFIELD_MASTER_KEY_FILE;
  writeFileSync(keyFile, generateMasterKeyFile(readFileSync(keyFile, "utf8")));
  await eventually(() => p.api.admin.masterKey.rotate.mutate());
  await eventually(async () =>
    expect(await p.api.admin.masterKey.get.query()).toMatchObject({
      rotation: null,
      keys: [{ state: "current" }, { state: "former", values: 0 }],
    }),
  );
});

it("leaves the plane alone for a spec that does not fit, a dry run and a create that is refused", async () => {
  const plane = await readyPlane();
  await p.stopWorkers();
  const { create } = p.api.clusters;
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
    expect((await create.mutate({ org, name: `cold-${index}`, ...input })).id).not.toBe(plane);
  }
  expect((await create.mutate({ org, name: "rehearsed", dryRun: true })).id).not.toBe(plane);
  await expect(create.mutate({ org, name: "cold-0" })).rejects.toThrow("exists already");
  const spec = { endpoint: { hostname: "taken.example.test" } };
  await expect(create.mutate({ org, name: "late", spec })).rejects.toThrow("belongs to cluster cold-0");
  await expect(p.api.admin.moves.start.mutate({ cluster: plane })).rejects.toThrow(/no cluster/i);
  expect(await p.api.admin.moves.drain.mutate({ datastore: "local" })).toEqual({ moves: [], skipped: [] });
  expect((await create.mutate({ org, name: "cordoned" })).id).not.toBe(plane);
  await p.api.admin.datastores.uncordon.mutate({ datastore: "local" });

  for (const { name } of (await p.api.clusters.list.query({ org })).items) {
    await p.api.clusters.delete.mutate({ org, name });
  }
  expect(await readyPlane()).toBe(plane);
});

it("survives a crash in mid-claim: before the commit the plane stays pooled, after it the cluster converges", async () => {
  const plane = await readyPlane();
  const pids = await pidsOf(p.home, plane);
  const wanted = { org, name: "shop", spec: { endpoint: { hostname: "shop.example.test" } } };

  // The create's last write is its event, so holding the counter stops it with the plane handed over.
  const holder = new pg.Client(p.environment.AIRFIELD_DATABASE_URL);
  await holder.connect();
  await holder.query(`BEGIN; SELECT FROM "EventCounter" FOR UPDATE`);
  const cutOff = p.api.clusters.create.mutate(wanted).catch((error: unknown) => error);
  const waiter = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND wait_event_type = 'Lock' AND query LIKE '%EventCounter%'`;
  await eventually(async () => expect(await p.sql(waiter)).toHaveLength(1));
  expect(await cutOff).toBeInstanceOf(Error);
  await holder.end();
  expect(await readyPlane()).toBe(plane);
  await expect(p.api.clusters.get.query({ org, name: "shop" })).rejects.toThrow("shop");

  const { leases } = p.core.store;
  const epoch = await leases.acquire(plane, "a pass that began before the claim", 60);
  expect((await p.api.clusters.create.mutate(wanted)).id).toBe(plane);
  await expect(p.core.store.transaction((tx) => tx.leases.fence(plane, epoch))).rejects.toThrow(StaleEpochError);
  const crashing = spawnWorker(p, { dieAfter: "store the certificates", environment: { AIRFIELD_WARM_POOL: "0" } });
  expect(await crashing.died).toBe("store the certificates");
  p.startWorker();

  expect((await p.ready("shop")).status.endpoint).toContain("shop.example.test");
  expect(await write(await kubeconfigOf(p, "shop"))).toBe(201);
  expect(await pidsOf(p.home, plane)).toEqual(pids);
  const history = (await eventsOf(p, plane)).map(({ type }) => type);
  expect(history.slice(0, 3)).toEqual(["cluster.created", "cluster.certificates_issued", "cluster.ready"]);
  const metered = `SELECT "clusterName" FROM "UsageInterval" WHERE meter = 'controlPlane'`;
  expect(await p.sql(metered)).toEqual([{ clusterName: "shop" }]);
});

it("gives one plane to only one of two creates at once, and starts the other cold", async () => {
  const plane = await readyPlane();
  const owners = [org, "other"];
  // A create also passes over a plane whose row a worker holds at that moment.
  await p.stopWorkers();
  const created = await Promise.all(owners.map((owner) => p.api.clusters.create.mutate({ org: owner, name: "raced" })));
  p.startWorker();
  expect(created.filter(({ id }) => id === plane)).toHaveLength(1);
  const kubeconfigFor = async (owner: string) =>
    (await p.api.clusters.kubeconfig.mutate({ org: owner, name: "raced" })).kubeconfig;
  // The winner does not wait for any pass.
  expect(await write(await kubeconfigFor(owners[created.findIndex(({ id }) => id === plane)]))).toBe(201);

  const clusters = await Promise.all(owners.map((owner) => p.ready("raced", owner)));
  const kubeconfigs = await Promise.all(owners.map(kubeconfigFor));
  expect(await Promise.all(kubeconfigs.map(write))).toEqual([201, 201]);
  expect(new Set(kubeconfigs.map((text) => readKubeconfig(text).ca)).size).toBe(2);
  expect(new Set(clusters.map(({ status }) => status.datastore?.prefix)).size).toBe(2);
  expect((await p.api.admin.pools.list.query()).items).toMatchObject([{ claimedLastDay: 2 }]);
});

it("claims no plane for a cluster that is restored from a backup", async () => {
  await readyPlane();
  await p.api.clusters.create.mutate({ org, name: "original" });
  await p.ready("original");
  const { id } = await backUp(p, "original");
  const plane = await readyPlane();
  expect((await p.api.backups.restoreAsNew.mutate({ org, id, name: "copy" })).id).not.toBe(plane);
  expect(await readyPlane()).toBe(plane);
  await p.api.clusters.delete.mutate({ org, name: "copy" });
});

it("lets the owner of a cold cluster write while its API server answers but is not yet ready", async () => {
  await p.stopWorkers();
  const stillBooting = (seen: Observation | undefined) =>
    seen?.components.some(({ answering, ready }) => answering || ready > 0)
      ? { ...seen, components: seen.components.map((one) => ({ ...one, ready: 0, answering: true })) }
      : seen;
  const { id } = await p.api.clusters.create.mutate({ org, name: "early", spec: { timeZone: "Europe/Berlin" } });
  p.startWorker({
    runtime: {
      ...p.runtime,
      observe: (seen) => p.runtime.observe(seen).then((state) => (seen === id ? stillBooting(state) : state)),
      apply: async (bundle, epoch) => {
        const state = await p.runtime.apply(bundle, epoch);
        return (bundle.clusterId === id && stillBooting(state)) || state;
      },
    },
  });
  const kubeconfig = await eventually(() => kubeconfigOf(p, "early"));
  await eventually(async () => expect(await write(kubeconfig)).toBe(201));
  expect((await statusOf(p, "early")).steps).toContainEqual(
    expect.objectContaining({ name: "grantAccess", state: "pending" }),
  );
});

it("never takes a plane back, and clears its own from a datastore that is being removed", async () => {
  const used = await deleteClusters(p);
  await eventually(async () => expect((await p.api.admin.clusters.list.query({})).items).toEqual([]));
  const plane = await readyPlane();
  expect(used.map(({ id }) => id)).not.toContain(plane);
  expect(await p.runtime.list()).toEqual([plane]);

  expect(await p.api.admin.datastores.remove.mutate({ datastore: "local" })).toMatchObject({ state: "removed" });
  expect(await p.runtime.list()).toEqual([]);
  expect(await inStore(p.etcd)).toEqual([]);
  expect(await p.sql(`SELECT type FROM "Event" WHERE "clusterId" = $1`, [plane])).toEqual([]);
});
