import { simulate } from "@airfield/testkit/simulation";
import { expect, it } from "vitest";
import { org } from "../support.ts";
import { catalogueOf } from "./support.ts";

it("gives a cluster the CNI that it names and the defaults, keeps them under its manifest, and swaps no CNI in one step", async () => {
  const sim = await simulate();
  const { catalogue, add, live, choose, create, states } = catalogueOf(sim);
  expect((await catalogue.list.query()).items.map(({ name, policy, state }) => [name, policy, state])).toEqual(
    ["calico", "cert-manager", "cilium", "flannel", "metrics-server"].map((name) => [name, "optional", "unfetched"]),
  );
  await add("net", { cni: true });
  await add("other-net", { cni: true, policy: "default" });
  await add("agent", { policy: "default" });
  await expect(create("typo", { cni: "nett" })).rejects.toThrow(/no CNI "nett". The choices are: calico, .*, net, /);

  const shop = await create("shop", { cni: "net" });
  expect(shop.spec.addons).toMatchObject({ cni: "net", catalogue: { agent: true } });
  expect(shop.plan.consequences).toEqual(["The catalogue's agent is installed.", "The catalogue's net is installed."]);
  expect(await states(shop)).toEqual({ "catalogue/agent": "applied", "catalogue/net": "applied" });
  const manifest = JSON.stringify({ apiVersion: "airfield/v1", kind: "Cluster", metadata: { name: "shop" } });
  expect((await sim.api.clusters.applyManifest.mutate({ org, manifest })).plans[0].action).toBe("unchanged");

  await expect(catalogue.delete.mutate({ name: "net" })).rejects.toThrow("is used by cluster default/shop");
  await expect(choose(shop, { cni: "other-net" })).rejects.toThrow(/still has net.*set this to none first/);
  expect((await choose(shop, { cni: "none" })).plan).toMatchObject({
    restarts: [],
    consequences: [expect.stringMatching(/net is removed. Pods lose their network/)],
  });
  expect((await states(shop))["catalogue/net"]).toBe("removing");
  await expect(choose(shop, { cni: "other-net" })).rejects.toThrow(/still has net.*Wait until/);
  await sim.settle();
  await choose(shop, { cni: "other-net" });
  expect((await states(shop))["catalogue/other-net"]).toBe("applying");
  await sim.settle();
  expect(["net", "other-net", "agent"].map((name) => live(shop, name))).toEqual([undefined, "value", "value"]);
});
