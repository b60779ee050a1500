import { describe, expect, it } from "vitest";
import { crashAfterEachEffect, name, ref, simulateCluster } from "./simulated-cluster.ts";
import { org } from "./support.ts";

const versionsRunning = (sim, id) => sim.runtime.processes(id).map(({ version }) => version);

describe("a rotation", () => {
  it.each([
    ["ca", "cluster-ca"],
    ["service-account-key", "service-account-key"],
  ])("of %s goes through each stage once, although the worker crashes after each effect", async (target, key) => {
    const { sim, api, status, events } = await simulateCluster({}, { settings: { AIRFIELD_ROTATION_PAUSE: "0s" } });
    const keys = () => sim.sql(`SELECT slot, "publicPart" FROM "Credential" WHERE name = $1`, [key]);
    const [old] = await keys();
    await api.clusters.rotate.mutate({ ...ref, target });
    const effects = await crashAfterEachEffect(sim);
    expect((await sim.ready(name)).status.rotation).toMatchObject({ target, stage: "waiting", confirmed: false });
    await expect(api.clusters.rotate.mutate({ ...ref, target })).rejects.toThrow(/Confirm its last stage/);
    expect(await keys()).toContainEqual({ ...old, slot: "previous" });

    await api.clusters.confirmRotation.mutate(ref);
    effects.push(...(await crashAfterEachEffect(sim)));
    expect(await status()).toMatchObject({ phase: "Ready", rotation: null });
    expect(effects).toEqual(
      expect.arrayContaining(["store the keys", "apply the rendering", "enter the stage retiring"]),
    );
    expect((await events("cluster.rotation_advanced")).map(({ data }) => data.stage)).toEqual([
      "switching",
      "waiting",
      "retiring",
    ]);
    expect(await keys()).toEqual([{ slot: "current", publicPart: expect.not.stringContaining(old.publicPart) }]);
  });
});

describe("an upgrade", () => {
  it("backs up first, shows its stage, and is Ready only with the old version gone, through a crash after each effect", async () => {
    const { sim, api, id, status, events } = await simulateCluster({ version: "1.31" });
    await api.clusters.update.mutate({ ...ref, spec: { version: "1.32" } });
    // A backup gives up after a few crashes, so they begin at its end.
    const crash = sim.crashAfter(/record a backup/);
    await sim.stepUntil(() => crash.effect);
    expect((await api.backups.list.query({ org, cluster: name })).items).toMatchObject([
      { kind: "upgrade", state: "completed", version: "1.31.4" },
    ]);
    expect(versionsRunning(sim, id)).toEqual(Array(3).fill("1.31.4"));

    const stages = new Set();
    await crashAfterEachEffect(sim, async () => {
      const { phase, version, upgrade } = await status();
      if (phase === "Ready") return expect(versionsRunning(sim, id)).toEqual(Array(3).fill("1.32.3"));
      expect(phase).toBe("Updating");
      stages.add(upgrade?.stage);
      if (upgrade?.stage !== "priming") return;
      expect({ version, upgrade }).toMatchObject({ version: "1.31.4", upgrade: { from: "1.31.4", to: "1.32.3" } });
      await expect(api.clusters.update.mutate({ ...ref, spec: { version: "1.33" } })).rejects.toThrow(/runs 1.31.4/);
    });
    expect([...stages]).toEqual(expect.arrayContaining(["priming", "starting", "switching"]));
    expect(await status()).toMatchObject({ phase: "Ready", version: "1.32.3", upgrade: null });
    expect(versionsRunning(sim, id)).toEqual(Array(3).fill("1.32.3"));
    expect(await events("cluster.upgraded")).toHaveLength(1);
  });
});
