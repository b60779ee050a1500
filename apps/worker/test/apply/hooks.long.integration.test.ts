import { readFileSync } from "node:fs";
import { eventually, kubectl, startPlatform } from "@airfield/testkit";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { changesIn, helmHook, job, pod } from "./helm-hooks.ts";
import {
  bundlesOf,
  configMap,
  createTenant,
  definition,
  manifestOf,
  namespace,
  org,
  removeAllBundles,
  removeBundle,
  untilBundle,
  writesTo,
} from "./tenant.ts";

const jobs = "/apis/batch/v1/namespaces/default/jobs";
const pods = "/api/v1/namespaces/default/pods";
const maps = "/api/v1/namespaces/default/configmaps";
let platform, shop, create, update, seen;

const soon = (check) => eventually(check, { timeoutMs: 30_000 });
const gone = (path) => soon(async () => expect(await shop.get(path)).toBeUndefined());
const finished = (name) =>
  soon(async () => expect((await shop.get(`${jobs}/${name}`)).status.completionTime).toBeDefined());
const shows = (name, state, message) =>
  soon(async () =>
    expect((await shop.sets())[`bundle/${name}`]).toMatchObject({ state, message: expect.stringMatching(message) }),
  );

/** What Airfield has made and deleted since the last call. */
function changes() {
  const all = changesIn(shop.writes());
  const fresh = all.slice(seen);
  seen = all.length;
  return fresh;
}

/** Until a check that began after this call has ended. */
async function checked() {
  const canary = "/api/v1/namespaces/kube-system/serviceaccounts/coredns";
  await shop.send("DELETE", canary);
  await soon(async () => (await shop.sync()) && (await shop.get(canary)) !== undefined);
  await shop.idle();
}
const made = () => changes().filter((change) => change.startsWith("+") && change !== "+coredns");

/** Stands in for a kubelet. */
async function setPhase(name, phase) {
  const { metadata } = await soon(async () => {
    const { items } = await shop.get(pods);
    return items.find(({ metadata }) => metadata.name === name || metadata.labels?.["job-name"] === name) ?? false;
  });
  const patch = ["--subresource=status", "--type=merge", "-p", JSON.stringify({ status: { phase } })];
  expect((await kubectl(shop.kubeconfig, ["patch", "pod", metadata.name, ...patch])).code).toBe(0);
}

beforeAll(async () => {
  platform = await startPlatform({ settings: { AIRFIELD_DRIFT_INTERVAL: "1h" } });
  ({ create, update } = bundlesOf(platform));
  shop = await createTenant(platform, "shop", { labels: { tier: "web" } });
  await shop.idle();
  await eventually(async () => (await shop.get("/api/v1/namespaces/default/serviceaccounts/default")) !== undefined);
});
beforeEach(() => void changes());
afterEach(() => removeAllBundles(platform));
afterAll(async () => {
  shop?.close();
  await platform?.close();
});

describe("what runs to completion", () => {
  it("is made once for each revision, however soon it is removed", async () => {
    const given = readFileSync(new URL("fixtures/finished-job.yaml", import.meta.url), "utf8");
    const manifest = (...others) =>
      `${given}\n---\n${manifestOf(job("at-once", { completions: 0, ttlSecondsAfterFinished: 0 }), pod("once"), ...others)}`;
    await platform.api.bundles.create.mutate({ org, name: "seed", cluster: "shop", manifest: manifest() });
    await untilBundle(platform, "seed", "applied");
    await setPhase("once", "Succeeded");
    await shop.send("DELETE", `${pods}/once`);
    await Promise.all([gone(`${jobs}/seed-once`), gone(`${jobs}/at-once`)]);
    await checked();
    await platform.api.bundles.update.mutate({ org, name: "seed", selector: { tier: "web" } });
    await untilBundle(platform, "seed", "applied");
    await checked();
    expect(made().sort()).toEqual(["+at-once", "+once", "+seed-once"]);

    await platform.api.bundles.update.mutate({ org, name: "seed", manifest: manifest(configMap("next")) });
    await untilBundle(platform, "seed", "applied");
    expect(made().sort()).toEqual(["+at-once", "+next", "+once", "+seed-once"]);
  });

  it("is replaced when it changes, but not before it has finished", async () => {
    const objects = (tag) => [
      job("done", { completions: 0 }, `registry.example.test/job:${tag}`),
      job("busy", {}, `registry.example.test/job:${tag}`),
      pod("bare", `registry.example.test/pod:${tag}`),
      job("same"),
    ];
    await create("work", objects(1));
    await untilBundle(platform, "work", "applied");
    await Promise.all([finished("done"), finished("same"), setPhase("busy", "Running"), setPhase("bare", "Running")]);
    changes();

    await update("work", objects(2));
    await shows("work", "failed", /still running/);
    expect(changes().filter((change) => /busy|bare/.test(change))).toEqual([]);
    expect((await shop.get(`${pods}/bare`)).spec.containers[0].image).toMatch(/:1$/);

    await Promise.all([setPhase("busy", "Succeeded"), setPhase("bare", "Succeeded")]);
    await untilBundle(platform, "work", "applied");
    expect(made().sort()).toEqual(["+bare", "+busy", "+done"]);
  });
});

describe("Helm hooks", () => {
  it("run around each install, upgrade, rollback and removal, and leave nothing but a CRD", async () => {
    const inSpace = (object) => ({ ...object, metadata: { ...object.metadata, namespace: "space" } });
    const events = ["install", "upgrade", "rollback", "delete"].flatMap((action) => [
      `pre-${action}`,
      `post-${action}`,
    ]);
    const objects = (main) => [
      namespace("space"),
      configMap(main),
      ...events.map((event) => helmHook(inSpace(job(event)), event, { policy: "hook-succeeded" })),
      helmHook(configMap("settings"), "pre-install,pre-upgrade", { weight: -1 }),
      helmHook(definition("Gadget"), "pre-install", { weight: -3, policy: "hook-succeeded" }),
      helmHook({ apiVersion: "example.test/v1", kind: "Gadget", metadata: { name: "gadget" } }, "pre-install", {
        weight: -2,
      }),
      helmHook(pod("probe"), "test"),
    ];
    await create("app", objects("first"));
    await untilBundle(platform, "app", "applied");
    expect(changes().join(" ")).toBe(
      "+space +gadgets.example.test +gadget +settings +pre-install -pre-install +first +post-install -post-install",
    );

    await shop.edit(`${maps}/settings`, (object) => Object.assign(object.data, { key: "edited" }));
    await checked();
    expect(made()).toEqual([]);
    expect((await shop.get(`${maps}/settings`)).data.key).toBe("edited");
    expect(
      Object.keys(await shop.results("bundle/app"))
        .sort()
        .join(" "),
    ).toBe(
      "ConfigMap/first ConfigMap/settings CustomResourceDefinition/gadgets.example.test Gadget/gadget Namespace/space",
    );

    await update("app", objects("second"));
    await untilBundle(platform, "app", "applied");
    expect(changes().join(" ")).toBe(
      "-settings +settings +pre-upgrade -pre-upgrade +second -first +post-upgrade -post-upgrade",
    );

    await platform.api.bundles.rollback.mutate({ org, name: "app", revision: 1 });
    await untilBundle(platform, "app", "applied");
    expect(changes().join(" ")).toBe("+pre-rollback -pre-rollback +first -second +post-rollback -post-rollback");

    await removeBundle(platform, "app");
    expect(changes().join(" ")).toBe(
      "+pre-delete -pre-delete -first +post-delete -post-delete -gadget -settings -space",
    );
  });

  it("hold the revision up while one runs, and stop it when one fails, until it is retried", async () => {
    const objects = (value) => [
      configMap("main", { value }),
      configMap("steady"),
      helmHook(job("migrate", { backoffLimit: 0, ttlSecondsAfterFinished: 0 }), "pre-upgrade"),
    ];
    await create("app", objects("old"));
    await untilBundle(platform, "app", "applied");
    await update("app", objects("new"));
    await shows("app", "applying", /pre-upgrade Helm hook Job default\/migrate/);
    await shop.send("DELETE", `${maps}/steady`);
    await soon(async () => (await shop.get(`${maps}/steady`)) !== undefined);

    await setPhase("migrate", "Failed");
    await shows("app", "failed", /migrate.*pre-upgrade Helm hook failed.*BackoffLimitExceeded/);
    await gone(`${jobs}/migrate`);
    await shop.idle();
    expect(made().filter((change) => change === "+migrate")).toHaveLength(1);
    expect((await shop.get(`${maps}/main`)).data.value).toBe("old");
    const { items } = await platform.api.events.list.query({ org, clusterId: shop.id });
    expect(items.filter(({ data }) => data.message.includes("Helm hook failed"))).toHaveLength(1);

    await shop.sync();
    await shows("app", "applying", /migrate/);
    await setPhase("migrate", "Succeeded");
    await untilBundle(platform, "app", "applied");
    expect((await shop.get(`${maps}/main`)).data.value).toBe("new");
    await gone(`${jobs}/migrate`);
  });

  it("let a deletion go on when one that cannot be scheduled is skipped", async () => {
    await create("app", [configMap("main"), helmHook(job("drain", {}), "pre-delete")]);
    await untilBundle(platform, "app", "applied");
    await platform.api.bundles.delete.mutate({ org, name: "app" });
    await shows("app", "removing", /airfield cluster sync shop --skip-hook app/);
    expect(await shop.get(`${maps}/main`)).toBeDefined();

    expect(await platform.cli("cluster sync shop --skip-hook app")).toMatchObject({ code: 0 });
    await soon(async () => expect((await platform.api.bundles.list.query({ org })).items).toEqual([]));
    expect([await shop.get(`${maps}/main`), await shop.get(`${jobs}/drain`)]).toEqual([undefined, undefined]);
  });
});

it("runs nothing again after a restore or in a copy, unless the backup is from before the installation", async () => {
  const backUp = async () => {
    const { id } = await platform.api.backups.create.mutate(shop.ref);
    await eventually(async () => (await platform.api.backups.get.query({ org, id })).state === "completed");
    return id;
  };
  const restore = async (backupId) => {
    await platform.api.backups.restore.mutate({ ...shop.ref, backupId, backup: false });
    await eventually(
      async () => (await platform.sql(`SELECT 1 FROM "Transfer" WHERE "finishedAt" IS NULL`)).length === 0,
    );
    await platform.ready("shop");
    await shop.idle();
    await untilBundle(platform, "app", "applied");
  };
  const before = await backUp();
  const manifest = manifestOf(
    configMap("main"),
    job("seed", { completions: 0, ttlSecondsAfterFinished: 0 }),
    helmHook(job("prepare"), "pre-install,pre-upgrade", { policy: "hook-succeeded" }),
  );
  await platform.api.bundles.create.mutate({ org, name: "app", manifest, selector: { tier: "web" } });
  await untilBundle(platform, "app", "applied");
  await gone(`${jobs}/seed`);
  expect(made()).toEqual(["+prepare", "+main", "+seed"]);
  const after = await backUp();

  await restore(after);
  expect(made()).toEqual([]);
  await restore(before);
  expect(made()).toEqual(["+prepare", "+main", "+seed"]);

  await platform.api.backups.restoreAsNew.mutate({ org, name: "copy", id: after });
  const copy = await platform.ready("copy");
  await untilBundle(platform, "app", "applied", "applied");
  expect(changesIn(writesTo(platform, copy.id)).filter((change) => /prepare|seed|main/.test(change))).toEqual([]);
});
