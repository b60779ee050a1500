import { eventually, startPlatform } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it } from "vitest";
import { eventsOf } from "../support.ts";
import { configMap, createTenant, definition, manifestOf, namespace, org, removeBundle } from "./tenant.ts";

const pods = "/api/v1/namespaces/default/pods";
let platform, shop;

beforeAll(async () => {
  platform = await startPlatform({ settings: { AIRFIELD_DRIFT_INTERVAL: "1h" } });
  shop = await createTenant(platform, "shop");
});
afterAll(async () => {
  shop?.close();
  await platform?.close();
});

function deployment(image, progressDeadlineSeconds = 600) {
  const labels = { app: "web" };
  const template = { metadata: { labels }, spec: { nodeName: "first", containers: [{ name: "web", image }] } };
  const spec = { progressDeadlineSeconds, selector: { matchLabels: labels }, template };
  return { apiVersion: "apps/v1", kind: "Deployment", metadata: { name: "web" }, spec };
}

const widget = { apiVersion: "example.test/v1", kind: "Widget", metadata: { name: "one", namespace: "widgets" } };

/** What a kubelet would report. The controllers that act on it are real. */
async function startPodOf(image) {
  const pod = await eventually(
    async () => (await shop.get(pods)).items.find(({ spec }) => spec.containers[0].image === image) ?? false,
  );
  await shop.edit(`${pods}/${pod.metadata.name}/status`, ({ status }) =>
    Object.assign(status, { phase: "Running", conditions: [{ type: "Ready", status: "True" }] }),
  );
}

const untilHealth = (words) =>
  eventually(async () =>
    expect((await platform.api.bundles.get.query({ org, name: "web" })).health.message).toContain(words),
  );

it("waits for the very check that a sync asks for", async () => {
  expect(
    await platform.cli("bundle create motd -f - --cluster shop --healthy", manifestOf(configMap("motd"))),
  ).toMatchObject({ code: 0 });
  const path = "/api/v1/namespaces/default/configmaps/motd";
  await shop.send("DELETE", path);
  await platform.stopWorkers();
  const unanswered = await platform.cli("cluster sync shop --wait --timeout 2s");
  expect(unanswered).toMatchObject({ code: 1, stderr: expect.stringContaining("has not been checked") });
  platform.startWorker();
  expect(await platform.cli("cluster sync shop --wait")).toMatchObject({ code: 0 });
  expect(await shop.get(path)).toBeDefined();

  await shop.send("DELETE", path);
  await shop.send("POST", "/api/v1/namespaces/default/configmaps", configMap("motd"));
  const taken = await platform.cli("cluster sync shop --wait");
  expect(taken).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/bundle\/motd: failed.*ConfigMap default\/motd/),
  });
  await removeBundle(platform, "motd");
  const nodeless = await platform.cli("cluster sync shop --healthy --timeout 5s");
  expect(nodeless).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Gave up.*\s+coredns: .*coredns: The cluster has no nodes/),
  });
});

it("waits for a rollout, and fails at its deadline", async () => {
  const applied = await platform.cli("bundle create web -f - --cluster shop --wait", manifestOf(deployment("web:1")));
  expect(applied.code, applied.stderr).toBe(0);
  const waiting = platform.cli("bundle update web --healthy");
  await untilHealth("Deployment default/web: The cluster has no nodes");
  await shop.send("POST", "/api/v1/nodes", { metadata: { name: "first" } });
  await untilHealth("0 of 1 are available");
  await startPodOf("web:1");
  expect(await waiting).toMatchObject({ code: 0, stderr: expect.stringContaining("shop: applied, healthy.") });

  const stuck = await platform.cli("bundle update web -f - --healthy", manifestOf(deployment("web:2", 2)));
  expect(stuck).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/not healthy.*\n.*Deployment default\/web: Its progress deadline/),
  });
  expect((await platform.cli("cluster objects shop --set bundle/web --ailing")).stdout).toMatch(
    /web +applied +unhealthy/,
  );
  await platform.api.bundles.rollback.mutate({ org, name: "web" });
  // No kubelet confirms that the stuck pod has ended, and its ReplicaSet does not count it any more.
  expect(await platform.cli("bundle update web --healthy")).toMatchObject({ code: 0 });
  const told = await Promise.all(
    ["unhealthy", "healthy"].map((state) => eventsOf(platform, shop.id, `cluster.set_${state}`)),
  );
  expect(told).toMatchObject([[{ data: { set: "bundle/web" } }], [{ data: { set: "bundle/web" } }]]);
});

it("waits on a cluster's creation for the bundles that it gets, whichever order they need", async () => {
  const create = (name, selector, ...objects) =>
    platform.api.bundles.create.mutate({ org, name, selector, manifest: manifestOf(...objects) });
  await create("resources", { widgets: "yes" }, widget);
  await create("definitions", { widgets: "yes" }, definition("Widget"), namespace("widgets"));
  const created = await platform.cli("cluster create lab --label widgets=yes --healthy");
  expect(created.code, created.stderr).toBe(0);
  for (const name of ["resources", "definitions"]) {
    expect((await platform.api.bundles.get.query({ org, name })).clusters).toMatchObject([
      { cluster: "lab", health: { state: "healthy" } },
    ]);
  }

  await create("broken", { broken: "yes" }, configMap("lost", {}, "absent"));
  const failed = await platform.cli("cluster create other --label broken=yes --healthy");
  expect(failed).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/bundle\/broken: failed.*ConfigMap absent\/lost/),
  });
});
