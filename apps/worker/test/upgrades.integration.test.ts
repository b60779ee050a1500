import { startPlatform, tenantClient } from "@airfield/testkit";
import { expect, it, onTestFinished } from "vitest";
import { configMaps, eventsOf, kubeconfigOf, org, startTraffic, versionsRunning } from "./support.ts";

const name = "shop";

it("upgrades with no failed request and no lost write, and is Ready only with the old version gone", async () => {
  const platform = await startPlatform();
  onTestFinished(() => platform.close());
  const { id } = await platform.api.clusters.create.mutate({ org, name, spec: { version: "1.33" } });
  await platform.ready(name);
  const kubeconfig = await kubeconfigOf(platform, name);
  const traffic = startTraffic(() => kubeconfig);

  await platform.api.clusters.update.mutate({ org, name, spec: { version: "1.34" } });
  expect((await platform.ready(name)).status).toMatchObject({ version: "1.34.3", upgrade: null });
  expect(await versionsRunning(platform, id)).toEqual(Array(3).fill("1.34.3"));
  expect(await eventsOf(platform, id, "cluster.upgraded")).toHaveLength(1);

  const { failures, written } = await traffic.stop();
  const { items } = JSON.parse((await tenantClient(kubeconfig).send("GET", configMaps)).body);
  expect(failures).toEqual([]);
  expect(written.length).toBeGreaterThan(20);
  expect(items.map(({ metadata }) => metadata.name)).toEqual(expect.arrayContaining(written));
});
