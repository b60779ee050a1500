import type { Observation } from "@airfield/domain";
import { eventually, startPlatform, tenantClient } from "@airfield/testkit";
import { expect, it, onTestFinished } from "vitest";
import { configMaps, kubeconfigOf, org, statusOf } from "./support.ts";

async function write(kubeconfig: string): Promise<number> {
  return (await tenantClient(kubeconfig).send("POST", configMaps, { metadata: { generateName: "x-" } })).status;
}

it("lets the owner of a cold cluster write while its API server answers but is not yet ready", async () => {
  const p = await startPlatform({ worker: false });
  onTestFinished(() => p.close());
  const stillBooting = (seen: Observation | undefined) =>
    seen?.components.some(({ answering, ready }) => answering || ready > 0)
      ? { ...seen, components: seen.components.map((one) => ({ ...one, ready: 0, answering: true })) }
      : seen;
  const { id } = await p.api.clusters.create.mutate({ org, name: "early" });
  p.startWorker({
    runtime: {
      ...p.runtime,
      observe: (seen) => p.runtime.observe(seen).then((state) => (seen === id ? stillBooting(state) : state)),
      apply: async (rendering, epoch) => {
        const state = await p.runtime.apply(rendering, epoch);
        return (rendering.clusterId === id && stillBooting(state)) || state;
      },
    },
  });
  const kubeconfig = await eventually(() => kubeconfigOf(p, "early"));
  await eventually(async () => expect(await write(kubeconfig)).toBe(201));
  expect((await statusOf(p, "early")).steps).toContainEqual(
    expect.objectContaining({ name: "grantAccess", state: "pending" }),
  );
});
