import { simulate } from "@airfield/testkit/simulation";
import { describe, expect, it, vi } from "vitest";
import { name, ref, simulateCluster } from "./simulated-cluster.ts";
import { conditionOf, eventsOf, org, statusOf } from "./support.ts";

const verboseScheduler = { extraArgs: { scheduler: ["--v=3"] } };
const isVerbose = ({ args }) => args.includes("--v=3");

describe("a cluster in trouble", () => {
  it("is stopped if its settings never let it start, and starts once they are corrected", async () => {
    const sim = await simulate();
    sim.runtime.failStarts(({ args }) => args.includes("--controllers=nosuch"), "Error: nosuch is not a controller");
    const spec = { extraArgs: { controllerManager: ["--controllers=nosuch"] } };
    const { id } = await sim.api.clusters.create.mutate({ ...ref, spec });
    await sim.settle();
    const status = await statusOf(sim, name);
    expect(status.failedGeneration).toBe(1);
    expect(conditionOf(status, "SpecApplied")).toMatchObject({
      reason: "CannotStart",
      message: expect.stringContaining("nosuch"),
    });
    expect(sim.runtime.processes(id)).toEqual([]);
    await sim.api.clusters.update.mutate({ ...ref, spec: { extraArgs: null } });
    await sim.ready(name);
  });

  it("never has a missing CA replaced, keeps its last good files, and holds up no other cluster", async () => {
    const { sim, api, id, condition, reconcile } = await simulateCluster();
    const { rendering } = sim.runtime.planes.get(id);
    const where = `"clusterId" = '${id}' AND name = 'cluster-ca'`;
    await sim.sql(
      `CREATE TABLE saved AS SELECT * FROM "Credential" WHERE ${where}; DELETE FROM "Credential" WHERE ${where}`,
    );
    await reconcile();
    expect(await condition("CertificatesReady")).toMatchObject({
      reason: "KeyMissing",
      message: expect.stringContaining("cluster-ca"),
    });
    expect(await sim.sql(`SELECT id FROM "Credential" WHERE ${where}`)).toEqual([]);
    expect(sim.runtime.planes.get(id).rendering).toEqual(rendering);
    expect(await sim.connect(id)).toBe("served");

    await api.clusters.create.mutate({ org, name: "other" });
    await sim.ready("other");
    await sim.sql(`INSERT INTO "Credential" SELECT * FROM saved`);
    await sim.ready(name);
  });

  it("has its change rolled back when a component crashes only after its first probe", async () => {
    const { sim, id, status, update } = await simulateCluster();
    const { generation } = await update(verboseScheduler);
    expect(await status()).toMatchObject({ phase: "Ready", observedGeneration: generation });
    sim.runtime.failStarts(isVerbose);
    // A runtime counts a process as started only once it has stayed up for a while.
    sim.runtime.processes(id, "scheduler")[0].everReady = false;
    sim.runtime.crash(id, "scheduler", "Error: late");
    await sim.settle();
    expect(await status()).toMatchObject({
      phase: "Ready",
      failedGeneration: generation,
      observedGeneration: generation - 1,
    });
    expect(sim.runtime.processes(id, "scheduler").map(isVerbose)).toEqual([false]);
  });

  it("has its step blocked when a component neither crashes nor answers for minutes", async () => {
    const sim = await simulate();
    const release = sim.runtime.hold(({ process }) => process?.component === "scheduler");
    const reason = async () => conditionOf(await statusOf(sim, name), "ControlPlaneReady").reason;
    await sim.api.clusters.create.mutate(ref);
    await sim.advance("2m");
    expect(await reason()).toBe("InProgress");
    await sim.advance("2m");
    expect(await reason()).toBe("NotAnswering");
    release();
    await sim.ready(name);
  });
});

describe("the serving certificate", () => {
  it("is issued once for a real change, never for another spelling, and drops a removed name", async () => {
    const { events, update, servedNames } = await simulateCluster();
    const issues = async () => (await events("cluster.certificates_issued")).length;
    const before = await issues();
    await update({ endpoint: { extraSans: ["extra.example.test:443", "2001:DB8:0::1"] } });
    await update({ endpoint: { extraSans: ["[2001:db8::1]", "https://EXTRA.example.test"] } });
    expect(await issues()).toBe(before + 1);
    expect(servedNames()).toContain("extra.example.test");
    await update({ endpoint: { extraSans: [] } });
    expect(await issues()).toBe(before + 2);
    expect(servedNames()).not.toContain("extra.example.test");
  });
});

describe("a budget", () => {
  /** The runtime goes on reporting a scheduler that is not the wanted one. */
  function forgetScheduler({ runtime }, id) {
    const seen = runtime.planes.get(id).observe(runtime.server);
    const components = seen.components.map((each) =>
      each.component === "scheduler" ? { ...each, revision: "other" } : each,
    );
    const outdated = { ...seen, hash: "other", components };
    vi.spyOn(runtime, "observe").mockResolvedValue(outdated);
    return outdated;
  }

  it("stops a loop of reissues, and names the field", async () => {
    const { sim, api, id, condition, events, update, reconcile, servedNames } = await simulateCluster();
    const where = `"clusterId" = '${id}' AND name = 'api-server'`;
    await sim.sql(`CREATE TABLE outdated AS SELECT * FROM "Credential" WHERE ${where}`);
    const before = (await events("cluster.certificates_issued")).length;
    await update({ endpoint: { extraSans: ["loop.example.test"] } });
    for (let round = 0; round < 8; round += 1) {
      await sim.sql(`DELETE FROM "Credential" WHERE ${where}; INSERT INTO "Credential" SELECT * FROM outdated`);
      await reconcile();
    }
    expect(await events("cluster.certificates_issued")).toHaveLength(before + 5);
    expect(await condition("CertificatesReady")).toMatchObject({
      reason: "ReissueBudgetSpent",
      message: expect.stringMatching(/"names" keeps differing.*loop\.example\.test/),
    });
    await api.clusters.rotate.mutate({ ...ref, target: "certificates" });
    await sim.ready(name);
    expect(servedNames()).toContain("loop.example.test");
  });

  it("stops a loop of restarts, counting only those that the runtime took, and announcing each once", async () => {
    const { sim, id, condition, reconcile } = await simulateCluster();
    const outdated = forgetScheduler(sim, id);
    async function afterEightReconciles() {
      for (let round = 0; round < 8; round += 1) await reconcile();
      const announced = (await eventsOf(sim, id, "cluster.components_restarted")).length;
      return { ...(await condition("ControlPlaneReady")), announced };
    }

    const apply = vi.spyOn(sim.runtime, "apply").mockRejectedValue(new Error("No space left on device."));
    expect(await afterEightReconciles()).toMatchObject({
      reason: "StepFailed",
      message: expect.stringContaining("No space left on device."),
      announced: 1,
    });

    apply.mockClear().mockResolvedValue(outdated);
    expect(await afterEightReconciles()).toMatchObject({
      reason: "RestartBudgetSpent",
      message: expect.stringContaining("scheduler.revision"),
      announced: 5,
    });
    expect(apply).toHaveBeenCalledTimes(5);
  });
});
