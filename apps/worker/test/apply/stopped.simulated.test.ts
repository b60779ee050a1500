import { expect, it } from "vitest";
import { name, ref, simulateCluster } from "../simulated-cluster.ts";
import { org } from "../support.ts";

it("claims no work on the bundles of a cluster that is asleep or suspended", async () => {
  const { sim, api } = await simulateCluster();
  const manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: motd, namespace: default}}";
  const standing = async () => (await api.bundles.get.query({ org, name: "motd" })).clusters;
  const held = (why) => ({ state: "held", message: expect.stringMatching(why) });
  await api.clusters.sleep.mutate(ref);
  await sim.settle();

  await expect(api.clusters.sync.mutate(ref)).rejects.toThrow(/is asleep/);
  await api.bundles.create.mutate({ org, name: "motd", cluster: name, manifest });
  expect(await standing()).toMatchObject([held(/asleep/)]);
  expect((await api.clusters.sets.query(ref)).items.at(-1)).toMatchObject({ name: "bundle/motd", ...held(/asleep/) });

  await api.clusters.wake.mutate(ref);
  await sim.advance("5s");
  expect(await standing()).toMatchObject([{ state: "applied" }]);
  await api.admin.orgs.suspend.mutate({ org, reason: "Unpaid" });
  await sim.settle();
  expect(await standing()).toMatchObject([{ state: "applied" }]);
  await expect(api.clusters.sync.mutate(ref)).rejects.toThrow(/is suspended/);
  await api.bundles.delete.mutate({ org, name: "motd" });
  expect(await standing()).toMatchObject([held(/suspended/)]);
});
