import { eventually, pidsOf, startPlatform, tenantClient } from "@airfield/testkit";
import { expect, it, onTestFinished } from "vitest";
import { configMaps, kubeconfigOf, org } from "../support.ts";

it("hands a warm control plane to a create, whose owner can write at once and then under its own hostname", async () => {
  const p = await startPlatform({ settings: { AIRFIELD_WARM_POOL: "1" } });
  onTestFinished(() => p.close());
  const write = async (name) =>
    (await tenantClient(await kubeconfigOf(p, name)).send("POST", configMaps, { metadata: { generateName: "x-" } }))
      .status;
  const warm = await eventually(async () => {
    const [{ planes }] = (await p.api.admin.pools.list.query()).items;
    expect(planes).toMatchObject([{ state: "ready" }]);
    return planes[0].id;
  });
  const pids = await pidsOf(p.home, warm);
  expect(pids).toHaveLength(3);

  // A create passes over a warm control plane whose row a worker holds at that moment.
  await p.stopWorkers();
  expect((await p.api.clusters.create.mutate({ org, name: "shop" })).id).toBe(warm);
  await p.api.admin.pools.set.mutate({ size: 0 });
  p.startWorker();
  expect(await write("shop")).toBe(201);

  await p.api.clusters.update.mutate({ org, name: "shop", spec: { endpoint: { hostname: "shop.example.test" } } });
  expect((await p.ready("shop")).status.endpoint).toContain("shop.example.test");
  expect(await write("shop")).toBe(201);
  expect(await pidsOf(p.home, warm)).toEqual(pids);
});
