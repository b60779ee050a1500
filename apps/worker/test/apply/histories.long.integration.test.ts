import { setTimeout as sleep } from "node:timers/promises";
import { startPlatform } from "@airfield/testkit";
import { expect, it, onTestFinished } from "vitest";
import { closeWorkerServices, openWorkerServices } from "../../src/worker.ts";
import { checkHistories } from "./careful-property.ts";
import { createTenant } from "./tenant.ts";

it("deletes nothing that is named and loses track of nothing, through random revisions and crashes", async () => {
  const platform = await startPlatform({ settings: { AIRFIELD_DRIFT_INTERVAL: "1h" } });
  onTestFinished(() => platform.close());
  const shop = await createTenant(platform, "shop");
  await shop.idle();
  shop.close();
  await platform.stopWorkers();
  const services = openWorkerServices(platform.workerOptions);
  onTestFinished(() => closeWorkerServices(services));

  const world = { platform, services, clusterId: shop.id, rounds: 120, pause: () => sleep(1000) };
  const totals = await checkHistories(world, { seed: 7, numRuns: 10, endOnFailure: true });
  expect(Math.min(...Object.values(totals)), JSON.stringify(totals)).toBeGreaterThan(5);
}, 900_000);
