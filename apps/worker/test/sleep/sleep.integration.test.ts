import { setTimeout as sleep } from "node:timers/promises";
import { eventually, kubectl, processesOf } from "@airfield/testkit";
import { expect, it, onTestFinished } from "vitest";
import { configMaps, kubeconfigOf, org, statusOf } from "../support.ts";
import { openMeters, untilAsleep } from "./support.ts";
import { startWakingPlatform } from "./waking.ts";

const name = "shop";
const ref = { org, name };

it("holds a write until its first start has made the owner's role, and later sleeps and wakes with its data", async () => {
  const platform = await startWakingPlatform();
  onTestFinished(() => platform.close());
  const { id, send, wakes } = await platform.createSleeper(name);
  expect(await statusOf(platform, name)).toMatchObject({ phase: "Sleeping" });

  const start = platform.pauseAfter("apply the rendering", id);
  const created = send("POST", configMaps, { metadata: { name: "kept" }, data: { a: "b" } });
  await start.reached;
  await eventually(async () => (await platform.runtime.observe(id)).servers.length > 0);
  await sleep(1000);
  const rerouting = platform.pauseAfter("apply the rendering", id);
  start.resume();
  await rerouting.reached;
  await sleep(1000);
  const listed = send("GET", configMaps);
  await sleep(1000);
  rerouting.resume();
  expect(await Promise.all([created, listed])).toMatchObject([{ status: 201 }, { status: 200 }]);
  expect((await platform.ready(name)).status.sleep).toMatchObject({ state: "awake", cause: "connection" });
  expect(await openMeters(platform, id)).not.toContain("asleep");

  await platform.api.clusters.sleep.mutate(ref);
  await untilAsleep(platform, name);
  expect(await processesOf(platform.home, id)).toEqual([]);
  const got = await kubectl(await kubeconfigOf(platform, name), ["get", "configmap", "kept", "-o=jsonpath={.data.a}"]);
  expect(got).toMatchObject({ code: 0, stdout: "b" });
  expect(await wakes()).toBe(2);
});
