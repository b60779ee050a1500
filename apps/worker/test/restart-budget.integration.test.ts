import { reconcile } from "@airfield/reconciler";
import { startPlatform } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it } from "vitest";
import { closeWorkerServices, openWorkerServices } from "../src/worker.ts";
import { conditionOf, eventsOf, org, statusOf } from "./support.ts";

const name = "shop";
const scheduler = { component: "scheduler", revision: "other", wanted: 1, ready: 1, restarts: 0, crash: null };
const outdated = { hash: "other", settled: true, applyNeeded: false, apiServer: "serving", components: [scheduler] };
let platform;

beforeAll(async () => {
  platform = await startPlatform({ worker: false });
});
afterAll(() => platform?.close());

it("counts a restart only once the runtime has taken it, and announces it once however often that fails", async () => {
  const { id } = await platform.api.clusters.create.mutate({ org, name });
  async function passes(count, apply) {
    const runtime = { ...platform.runtime, observe: async () => outdated, apply };
    const services = openWorkerServices({ ...platform.workerOptions, runtime });
    for (let pass = 0; pass < count; pass += 1) await reconcile(services, id);
    await closeWorkerServices(services);
    const condition = conditionOf(await statusOf(platform, name), "ControlPlaneReady");
    return { ...condition, announced: (await eventsOf(platform, id, "cluster.components_restarted")).length };
  }

  expect(await passes(8, () => Promise.reject(new Error("No space left on device.")))).toMatchObject({
    reason: "StepFailed",
    message: expect.stringContaining("No space left on device."),
    announced: 1,
  });

  let applied = 0;
  const withoutEffect = async () => {
    applied += 1;
    return outdated;
  };
  expect(await passes(8, withoutEffect)).toMatchObject({ reason: "RestartBudgetSpent", announced: 5 });
  expect(applied).toBe(5);
});
