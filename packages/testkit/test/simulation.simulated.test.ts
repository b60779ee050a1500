import { describe, expect, it } from "vitest";
import { simulate } from "../src/simulation/index.ts";
import { name, ref, withCluster } from "./simulated-cluster.ts";

const verbose = { extraArgs: { apiServer: ["--v=1"] } };
const isVerbose = ({ args }) => args.includes("--v=1");

describe("faults", () => {
  it("rolls back a change with which the API server cannot start", async () => {
    const { sim, api, id, status } = await withCluster();
    sim.runtime.failStarts(isVerbose, "Error: too loud");
    await api.clusters.update.mutate({ ...ref, spec: verbose });
    await sim.settle();
    expect(JSON.stringify(await status())).toContain("too loud");
    expect(sim.runtime.processes(id, "apiServer")).toMatchObject([{ id: 1, state: "ready" }]);
  });

  it("settles while a stage is held, and goes on once it is let go", async () => {
    const { sim, api, id, status } = await withCluster();
    const release = sim.runtime.hold(({ process }) => process !== undefined && isVerbose(process));
    await api.clusters.update.mutate({ ...ref, spec: verbose });
    await sim.settle();
    expect((await status()).phase).toBe("Updating");
    release();
    await sim.ready(name);
    expect(sim.runtime.processes(id, "apiServer").map(isVerbose)).toEqual([true]);
  });

  it("has another worker finish what a crashed one began, once its lease has run out", async () => {
    const sim = await simulate();
    const crash = sim.crashAfter(/apply the rendering/);
    await sim.api.clusters.create.mutate(ref);
    await sim.settle();
    expect(crash.effect).toBe("apply the rendering");
    sim.startWorker();
    await sim.settle();
    expect((await sim.api.clusters.get.query(ref)).status.phase).not.toBe("Ready");
    await sim.ready(name);
  });

  it("settles while the runtime is unreachable", async () => {
    const { sim, api, status } = await withCluster();
    const reconnect = sim.runtime.disconnect("The supervisor is away.");
    await api.clusters.update.mutate({ ...ref, spec: verbose });
    await sim.settle();
    expect(JSON.stringify(await status())).toContain("The supervisor is away.");
    reconnect();
    await sim.ready(name);
  });

  it("names the culprit of a system that never settles", async () => {
    const sim = await simulate({ worker: false });
    const { jobs } = sim.core;
    jobs.consume("hooks", "restless", 1, async (id) => void (await jobs.enqueue("hooks", id)));
    await jobs.enqueue("hooks", "h1");
    await expect(sim.settle()).rejects.toThrow('does not settle: job "hooks h1"');
  });
});

it("stamps rows with the simulated time, in Prisma, in triggers and in a test's SQL", async () => {
  const startAt = "2031-05-06T07:00:00.000Z";
  const sim = await simulate({ startAt, worker: false });
  const times = await sim.sql(
    `SELECT o."createdAt", a."reportedUntil", now() FROM "Organization" o JOIN "BillingAccount" a ON a."organizationId" = o.id WHERE slug = 'default'`,
  );
  expect(Object.values(times[0]).map((time) => time.toISOString())).toEqual([startAt, startAt, startAt]);
});
