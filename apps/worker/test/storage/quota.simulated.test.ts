import { mebibyte } from "@airfield/domain";
import { eventually } from "@airfield/testkit";
import { simulate } from "@airfield/testkit/simulation";
import { expect, it } from "vitest";
import { createTenant } from "../datastores/simulated.ts";
import { conditionOf, eventsOf, org, statusOf } from "../support.ts";

it("holds all of an organisation's clusters to its plan, pauses one that grows on, and restarts nothing", async () => {
  const sim = await simulate();
  const { admin, clusters } = sim.api;
  const data = { one: "x".repeat(0.75 * mebibyte), two: "x".repeat(0.75 * mebibyte) };
  const names = ["shop", "neighbour"];
  const { id } = await createTenant(sim, "shop", { data });
  await createTenant(sim, "neighbour", { data });
  const starts = sim.runtime.starts.length;
  await sim.stopWorkers();
  sim.startWorker();
  await sim.advance("20s", { every: "4s" });
  async function verdictsOn(plan) {
    await admin.orgs.setPlan.mutate({ org, plan });
    await sim.advance("3s");
    const views = await Promise.all(names.map((name) => clusters.storage.query({ org, name })));
    return views.map(({ state, cause }) => `${state} ${cause}`);
  }
  await admin.plans.create.mutate({ name: "tight", limits: { storageBytes: 3.25 * mebibyte } });
  await admin.plans.create.mutate({ name: "tiny", limits: { storageBytes: 2 * mebibyte } });

  expect(await verdictsOn("tight")).toEqual(["warning plan", "warning plan"]);
  expect(await verdictsOn("tiny")).toEqual(["full plan", "full plan"]);
  const status = await statusOf(sim, "shop");
  expect(conditionOf(status, "WithinStorageQuota")).toMatchObject({ status: "False", reason: "QuotaReached" });
  expect(status.phase).toBe("Ready");

  // Straight into etcd, as from a client that no deny rule stops.
  const put = (key, size) => sim.data(id).put({ [key]: "x".repeat(size) });
  for (let index = 0; index < 10; index++) await put(`past/${index}`, mebibyte);
  const isPaused = async () => (await clusters.storage.query({ org, name: "shop" })).message.includes("are paused");
  await eventually(() => sim.advance("1s").then(isPaused));
  await expect(put("refused", 1)).rejects.toMatchObject({ cause: { code: "Denied" } });
  await sim.advance("7s");
  await put("taken", 1);

  expect(await verdictsOn(null)).toEqual(["ok null", "ok null"]);
  for (const type of ["warning", "full", "available"])
    expect(await eventsOf(sim, id, `cluster.storage_${type}`)).toHaveLength(1);
  expect(sim.runtime.starts).toHaveLength(starts);
});
