import { createAirfieldClient } from "@airfield/client";
import { startWeb } from "@airfield/testkit";
import { afterAll, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { newOrg, statusOf } from "./identity/support.ts";

let platform;
let api;
let org;

beforeAll(async () => {
  platform = await startWeb();
  ({ api } = platform);
});
beforeEach(async () => {
  org = await newOrg(platform);
});
afterAll(() => platform?.close());

const name = "shop";
const create = (fields) => api.clusters.create.mutate({ org, name, ...fields });
const read = (which = name) => api.clusters.get.query({ org, name: which });
const update = (fields, client = api) => client.clusters.update.mutate({ org, name, ...fields });
const apply = (document, fields, client = api) =>
  client.clusters.applyManifest.mutate({ org, manifest: JSON.stringify(document), ...fields });
const airfield = (metadata, spec) => ({
  apiVersion: "airfield/v1",
  kind: "Cluster",
  metadata: { name, ...metadata },
  spec,
});
const kamaji = (namespace, spec) => ({
  apiVersion: "kamaji.clastix.io/v1alpha1",
  kind: "TenantControlPlane",
  metadata: { name, namespace, resourceVersion: "4711" },
  spec,
});
const configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: default}}";
const bundle = (called, selector) => api.bundles.create.mutate({ org, name: called, selector, manifest: configMap });
const lastEvent = async (type) => (await api.events.list.query({ org, type, order: "desc", limit: 1 })).items[0].data;

async function expectConflict(call, field) {
  await expect(call).rejects.toMatchObject({ data: { httpStatus: 409, issues: [{ field }] } });
}

async function scheduledBackups({ id }, count) {
  const { store } = platform.core;
  const cluster = await store.clusters.get(id);
  const ids = [];
  for (let made = 0; made < count; made += 1) {
    const backup = await store.backups.request(cluster, "scheduled", "system");
    await platform.sql(`UPDATE "Backup" SET state = 'completed', "dueAt" = NULL,
      "createdAt" = now() - interval '${made + 1} days' WHERE id = '${backup.id}'`);
    ids.push(backup.id);
  }
  return ids;
}

describe("a cluster's resource version", () => {
  it("covers its labels, and lets one of many writers through", async () => {
    const { resourceVersion } = await create();
    const writers = ["a", "b", "c", "d"].map((key) => statusOf(update({ labels: { [key]: "1" }, resourceVersion })));
    expect((await Promise.all(writers)).sort()).toEqual([200, 409, 409, 409]);
    await expectConflict(update({ spec: { replicas: 2 }, resourceVersion }), "resourceVersion");
    const fresh = await read();
    const saved = await update({ spec: { replicas: 2 }, resourceVersion: fresh.resourceVersion });
    expect(saved.resourceVersion).toBe((await read()).resourceVersion);
  });

  it("is not needed to change different labels at once, also after a preview", async () => {
    await create({ labels: { old: "1", kept: "1" } });
    const changes = [{ a: "1" }, { b: "1" }, { c: "1" }, { old: null }];
    const previews = await Promise.all(changes.map((labelChanges) => update({ labelChanges, dryRun: true })));
    await Promise.all(
      changes.map((labelChanges, index) => update({ labelChanges, previewDigest: previews[index].previewDigest })),
    );
    expect((await read()).labels).toEqual({ a: "1", b: "1", c: "1", kept: "1" });
    const many = Object.fromEntries(Array.from({ length: 253 }, (_, index) => [`k${index}`, "1"]));
    await expect(update({ labelChanges: many })).rejects.toThrow(/^labelChanges: .*at most/);
  });

  it("keeps a saved copy from undoing a later change, unless the copy changes nothing", async () => {
    await create();
    const saved = await read();
    const edited = { ...saved, labels: { team: "web" } };
    await apply(edited);
    expect((await apply(edited)).plans[0].action).toBe("unchanged");
    await update({ spec: { deletion: { protected: true } } });
    await expectConflict(apply(edited), "resourceVersion");
    await expectConflict(apply(airfield({ resourceVersion: saved.resourceVersion })), "metadata.resourceVersion");
    expect((await read()).spec.deletion.protected).toBe(true);
  });

  it("lets a copy make a new cluster, but not replace another of that name", async () => {
    const { id } = await create();
    const saved = await read();
    expect((await apply({ ...saved, name: "twin" })).plans[0].action).toBe("create");
    await expectConflict(apply({ ...saved, name: "twin", labels: { a: "1" } }), "resourceVersion");
    await platform.core.store.clusters.remove(id);
    await create();
    await expectConflict(apply({ ...saved, labels: { a: "1" } }), "resourceVersion");
  });
});

describe("a writer who saw an earlier state gets a conflict", () => {
  /** `write` takes one of two values, and the version that its writer saw. */
  async function expectGuarded(get, write) {
    const { resourceVersion } = await get();
    await write(1, resourceVersion);
    const after = await get();
    await expectConflict(write(2, resourceVersion), "resourceVersion");
    expect(await get()).toEqual(after);
    await write(2, after.resourceVersion);
    await write(1, undefined);
  }

  it("from a bundle", async () => {
    await bundle("cni", { a: "0" });
    await expectGuarded(
      () => api.bundles.get.query({ org, name: "cni" }),
      (n, resourceVersion) => api.bundles.update.mutate({ org, name: "cni", selector: { a: `${n}` }, resourceVersion }),
    );
  });

  it("from a plan", async () => {
    const { plans } = api.admin;
    await plans.create.mutate({ name: org });
    await expectGuarded(
      async () => (await plans.list.query({})).items.find((plan) => plan.name === org),
      (n, resourceVersion) => plans.update.mutate({ name: org, prices: { replicaHourMicros: n }, resourceVersion }),
    );
  });

  it("from a pool, also one that was not there yet", async () => {
    const { pools } = api.admin;
    await pools.set.mutate({ size: 3, resourceVersion: null });
    await expect(pools.set.mutate({ size: 1, resourceVersion: null })).rejects.toThrow(
      "exists already, with a size of 3",
    );
    await expectGuarded(
      async () => (await pools.list.query()).items[0],
      (size, resourceVersion) => pools.set.mutate({ size, resourceVersion }),
    );
  });

  it("from a datastore", async () => {
    const { datastores } = api.admin;
    const datastore = "local";
    const get = () => datastores.get.query({ datastore });
    const { resourceVersion: first } = await get();
    await expectGuarded(get, (n, resourceVersion) =>
      datastores.limit.mutate({ datastore, maxTenants: 100 + n, resourceVersion }),
    );
    await expectConflict(datastores.tie.mutate({ datastore, region: null, resourceVersion: first }), "resourceVersion");
  });

  it("from an organisation's plan and Stripe link", async () => {
    const { orgs, plans } = api.admin;
    for (const n of [1, 2]) await plans.create.mutate({ name: `${org}-${n}` });
    const get = async () => (await orgs.list.query({ search: org })).items[0];
    const { resourceVersion: first } = await get();
    await expectGuarded(get, (n, resourceVersion) =>
      orgs.setPlan.mutate({ org, plan: `${org}-${n}`, resourceVersion }),
    );
    await expectConflict(orgs.linkStripe.mutate({ org, customerId: null, resourceVersion: first }), "resourceVersion");
  });

  it("from a region", async () => {
    const { regions } = api.admin;
    await expectGuarded(
      () => regions.get.query({ region: "local" }),
      (n, resourceVersion) => regions.update.mutate({ region: "local", maxClusters: 100 + n, resourceVersion }),
    );
  });
});

describe("a preview", () => {
  it("names the bundles that are gained and lost and what is lifted, and so does the event", async () => {
    await bundle("cni", { net: "calico" });
    await bundle("policies", { env: "prod" });
    const spec = { deletion: { protected: true }, endpoint: { allowedCidrs: ["192.0.2.0/24"] } };
    const created = await apply(airfield({ labels: { net: "calico" } }, spec));
    expect(created.plans[0].bundlesGained).toEqual(["cni"]);
    expect((await lastEvent("cluster.created")).message).toContain("cni");

    const wanted = airfield({ labels: { env: "prod" } }, { extraArgs: { scheduler: ["--v=2"] } });
    const { plans, previewDigest } = await apply(wanted, { dryRun: true });
    const effects = {
      restarts: ["scheduler"],
      bundlesGained: ["policies"],
      bundlesLost: ["cni"],
      lifted: ["deletionProtection", "allowList"],
    };
    expect(plans).toMatchObject([effects]);
    expect(plans[0].consequences.join(" ")).toMatch(/cni.*policies.*deletion.*any address/);
    expect((await apply(wanted, { previewDigest })).plans).toEqual(plans);
    const event = await lastEvent("cluster.updated");
    expect(event).toMatchObject(effects);
    for (const sentence of plans[0].consequences) expect(event.message).toContain(sentence);
  });

  it("names no restart for a cluster that sleeps, and is not applied once it has woken", async () => {
    await create({ asleep: true });
    const spec = { extraArgs: { scheduler: ["--v=2"] }, endpoint: { allowedCidrs: ["192.0.2.0/24"] } };
    const { plan, previewDigest } = await update({ spec, dryRun: true });
    expect(plan).toMatchObject({ action: "update", restarts: [] });
    await api.clusters.wake.mutate({ org, name });
    await expectConflict(update({ spec, previewDigest }), "previewDigest");
  });

  it("is not applied once a bundle, a backup, a setting or the file would make it do more", async () => {
    const cluster = await create({ labels: { net: "calico" }, spec: { backups: { keep: 3 } } });
    const wanted = airfield({}, { backups: { keep: 1 } });
    const meanwhile = [
      () => bundle("cni", { net: "calico" }),
      () => scheduledBackups(cluster, 2),
      () => update({ labelChanges: { team: "web" } }),
      () => update({ spec: { deletion: { protected: true } } }),
    ];
    for (const change of meanwhile) {
      const { previewDigest } = await apply(wanted, { dryRun: true });
      await change();
      await expectConflict(apply(wanted, { previewDigest }), "previewDigest");
    }
    const { previewDigest } = await update({ labels: {}, dryRun: true });
    await bundle("second", { net: "calico" });
    await expectConflict(update({ labels: {}, previewDigest }), "previewDigest");
    expect(await read()).toMatchObject({ labels: { net: "calico" }, spec: { backups: { keep: 3 } } });

    const fresh = await apply(airfield({ name: "new" }), { dryRun: true });
    const other = airfield({ name: "new" }, { replicas: 2 });
    await expectConflict(apply(other, { previewDigest: fresh.previewDigest }), "previewDigest");
    await apply(airfield({ name: "new" }), { previewDigest: fresh.previewDigest });
  });

  it("of a bundle names the clusters that it gains and loses, and holds to them", async () => {
    await create({ labels: { net: "calico" } });
    await create({ name: "lab", labels: { net: "cilium" } });
    await bundle("cni", { net: "calico" });
    const move = (fields) => api.bundles.update.mutate({ org, name: "cni", selector: { net: "cilium" }, ...fields });
    const early = await move({ dryRun: true });
    expect(early).toMatchObject({ clustersGained: ["lab"], clustersLost: ["shop"] });
    await create({ name: "till", labels: { net: "calico" } });
    await expectConflict(move({ previewDigest: early.previewDigest }), "previewDigest");
    const { previewDigest } = await move({ dryRun: true });
    await expectConflict(move({ previewDigest, manifest: configMap.replace("name: a", "name: b") }), "previewDigest");
    await move({ previewDigest });
    expect(await lastEvent("bundle.updated")).toMatchObject({
      message: expect.stringMatching(/removed from clusters shop, till.*applied to cluster lab/),
      revision: 2,
      clustersGained: ["lab"],
      clustersLost: ["shop", "till"],
    });
  });
});

describe("retention", () => {
  const backups = { daily: true, schedule: "30 2 * * *", keep: 30, beforeUpgrade: false };

  it("is shortened by an admin only, who is told which backups go", async () => {
    const ids = await scheduledBackups(await create({ spec: { backups } }), 3);
    const { token } = await api.apiKeys.create.mutate({ org, name: "ci", role: "member" });
    const member = createAirfieldClient({ url: platform.url, token });
    for (const shorter of [{ keep: 1 }, { keep: null }, null, { schedule: "30 * * * *" }]) {
      expect(await statusOf(update({ spec: { backups: shorter } }, member))).toBe(403);
    }
    await expect(apply(airfield({}, { backups: { keep: 1 } }), {}, member)).rejects.toThrow(/backups.keep: .*admin/);
    expect((await read()).spec.backups).toEqual(backups);
    await update({ spec: { backups: { schedule: "0 4,16 * * *", keep: 60 } } }, member);
    const stopped = await update({ spec: { backups: { schedule: null, daily: false } } }, member);
    expect(stopped.plan.lifted).toEqual(["scheduledBackups"]);
    expect(await statusOf(update({ spec: { backups: { schedule: "30 * * * *" } } }, member))).toBe(403);
    await update({ spec: { backups: { daily: true } } }, member);

    const { plan } = await update({ spec: { backups: { keep: 1 } } });
    expect(plan.backupsDropped).toEqual(ids.slice(1));
    expect((await lastEvent("cluster.updated")).message).toContain(ids[2]);
  });

  it("stays as it is where a manifest says nothing of it", async () => {
    await create({ spec: { backups } });
    expect((await apply(airfield())).plans[0].action).toBe("unchanged");
    await apply(airfield({}, { backups: { beforeUpgrade: true } }));
    expect((await read()).spec.backups).toEqual({ ...backups, beforeUpgrade: true });
  });
});

describe("a Kamaji manifest", () => {
  const replicas = (count) => ({ controlPlane: { deployment: { replicas: count } } });

  it("does not replace the control plane of the same name from another namespace", async () => {
    await apply(kamaji("team-a", replicas(1)));
    await expectConflict(apply(kamaji("team-b", replicas(3))), "metadata.namespace");
    await expectConflict(apply(kamaji(undefined, replicas(3))), "metadata.namespace");
    await apply(airfield({}, { replicas: 2 }));
    await expect(apply(kamaji("team-b", replicas(2)))).rejects.toThrow(/team-a/);
    expect((await apply(kamaji("team-a", replicas(3)))).items[0].spec.replicas).toBe(3);
  });

  it("keeps what its kind cannot express, and replaces the rest", async () => {
    const kept = {
      timeZone: "Europe/Berlin",
      deletion: { protected: true },
      backups: { schedule: "30 2 * * *", keep: 30 },
      oidc: { issuerUrl: "https://id.example.test", clientId: "kubernetes" },
      admissionPlugins: { disable: ["DefaultStorageClass"] },
      addons: { coreDns: { replicas: 3 } },
    };
    await create({ spec: { ...kept, featureGates: { ImageVolume: true }, endpoint: { extraSans: ["a.test"] } } });
    const { items, plans } = await apply(kamaji("team-a", replicas(2)));
    const [{ spec }] = items;
    expect(plans[0].consequences).toEqual(["CoreDNS is removed.", "kube-proxy is removed."]);
    expect(spec).toMatchObject(kept);
    expect(spec).toMatchObject({ replicas: 2, endpoint: { extraSans: [] }, addons: { coreDns: { enabled: false } } });
    expect(spec.featureGates).toEqual({});
    await expectConflict(apply(kamaji("team-b", replicas(2))), "metadata.namespace");
  });
});
