import { startSimulation } from "@airfield/testkit/simulation";
import { expect, it, onTestFinished } from "vitest";
import { helmHook, job, runJobsIn } from "./helm-hooks.ts";
import { bundlesOf, configMap, org, setsOf } from "./tenant.ts";

it("runs Helm hooks and Jobs once for each revision, and a failed hook again only when asked", async () => {
  const sim = await startSimulation();
  onTestFinished(() => sim.close());
  const ref = { org, name: "shop" };
  const { id } = await sim.api.clusters.create.mutate(ref);
  await sim.ready(ref.name);
  const { started, end } = runJobsIn(sim.tenant(id));
  const standing = async () => (await setsOf(sim, ref).sets())["bundle/app"];
  const objects = (value) => [
    configMap("main", { value }),
    job("seed", { completions: 0, ttlSecondsAfterFinished: 0 }),
    helmHook(job("check"), "post-install"),
    helmHook(job("migrate", { ttlSecondsAfterFinished: 0 }), "pre-upgrade"),
  ];
  await bundlesOf(sim).create("app", objects("old"));
  await sim.advance("2s");
  await bundlesOf(sim).update("app", objects("new"));
  await sim.settle();
  expect(await standing()).toMatchObject({ state: "applying", awaitsHelmHook: true });

  end("migrate", "Failed");
  await sim.advance("70s");
  expect(await standing()).toMatchObject({ state: "failed", message: expect.stringContaining("hook failed") });
  expect(started).toEqual(["seed", "check", "migrate"]);

  await sim.api.clusters.sync.mutate(ref);
  await sim.settle();
  end("migrate");
  await sim.advance("2s");
  expect(await standing()).toMatchObject({ state: "applied" });
  expect(started.slice(3)).toEqual(["migrate", "seed"]);
});
