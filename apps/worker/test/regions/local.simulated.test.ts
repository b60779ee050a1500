import { registerEmbeddedDatastore } from "@airfield/reconciler";
import { simulate } from "@airfield/testkit/simulation";
import { expect, it } from "vitest";
import { org } from "../support.ts";

it("takes this machine back as a region, and with it a datastore if it has none", async () => {
  const sim = await simulate();
  const { regions, datastores } = sim.api.admin;
  await expect(regions.add.mutate({ name: "local" })).rejects.toThrow(/^name: .*exists already/);
  await datastores.remove.mutate({ datastore: "local" });
  await regions.remove.mutate({ region: "local" });
  await sim.settle();
  await expect(sim.api.clusters.create.mutate({ org, name: "shop" })).rejects.toThrow(/No region/);
  await expect(regions.add.mutate({ name: "local", inCluster: true })).rejects.toThrow(/^inCluster: .*this machine/);

  expect(await regions.add.mutate({ name: "local", maxClusters: 3 })).toMatchObject({
    state: "active",
    maxClusters: 3,
  });
  await registerEmbeddedDatastore(sim.core, { name: "local", ...sim.etcd.connection });
  await sim.api.clusters.create.mutate({ org, name: "shop" });
  await sim.advance("1m", { every: "20s" });
  expect((await sim.ready("shop")).status).toMatchObject({ region: "local", datastore: { name: "local" } });
});
