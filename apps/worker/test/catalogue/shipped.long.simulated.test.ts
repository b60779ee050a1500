import { packChart, serveCharts } from "@airfield/testkit/charts";
import { simulate } from "@airfield/testkit/simulation";
import { expect, it, onTestFinished } from "vitest";
import { setsOf } from "../apply/tenant.ts";
import { org } from "../support.ts";
import { catalogueOf } from "./support.ts";

const template = `apiVersion: v1
kind: ConfigMap
metadata: { name: network, namespace: default }
data: { key: "{{ .Chart.Version }} {{ .Release.Namespace }} {{ .Values.podCidr }}" }
`;
const standIn = (version) => packChart("flannel", version, { "templates/network.yaml": template });

/** Every shipped entry names a repository on loopback instead of its maker's. */
async function withRepository() {
  const sim = await simulate({ settings: { AIRFIELD_HOOK_ALLOW_CIDRS: "127.0.0.1/32" } });
  const repository = { requests: 0, down: false };
  const { version } = (await sim.api.admin.catalogue.get.query({ name: "flannel" })).shipped;
  const server = await serveCharts([await standIn(version), await standIn("v9.0.0")], () => {
    repository.requests += 1;
    return repository.down ? new Response(null, { status: 503 }) : undefined;
  });
  onTestFinished(() => server.close());
  await sim.sql(`UPDATE "CatalogueEntry" SET shipped = shipped || jsonb_build_object('url', $1 || name)`, [
    `${server.url}/`,
  ]);
  return { sim, repository, version, url: server.url, ...catalogueOf(sim) };
}

it("fetches a shipped chart when a cluster first needs it, says why it cannot, and backs off until it can", async () => {
  const { sim, repository, version, catalogue, create, live, states } = await withRepository();
  await create("plain");
  await sim.api.clusters.create.mutate({ org, name: "tried", spec: { addons: { cni: "flannel" } }, dryRun: true });
  await sim.advance("5s");
  expect(repository.requests).toBe(0);

  repository.down = true;
  const shop = await create("shop", { cni: "flannel" });
  await sim.advance("2m", { every: "2s" });
  expect(await catalogue.get.query({ name: "flannel" })).toMatchObject({
    state: "failed",
    message: expect.stringContaining("503"),
    retryAt: expect.any(String),
    failing: 1,
  });
  expect(repository.requests).toBeLessThan(30);
  const { message } = await setsOf(sim, { org, name: "shop" }).condition();
  expect(message).toContain("catalogue/flannel: Its chart could not be fetched");
  expect(message).not.toContain("127.0.0.1");

  repository.down = false;
  await sim.advance("70s", { every: "10s" });
  expect(await states(shop)).toEqual({ "catalogue/flannel": "applied" });
  expect(live(shop, "network")).toBe(`${version} kube-flannel 10.244.0.0/16`);
  const fetched = repository.requests;
  await create("next", { cni: "flannel" });
  expect(repository.requests).toBe(fetched);
});

it("stops trying once no cluster needs the chart", async () => {
  const { sim, repository, catalogue, create, choose } = await withRepository();
  repository.down = true;
  await choose(await create("shop", { cni: "flannel" }), { cni: "none" });
  await sim.advance("70s", { every: "10s" });
  expect(await catalogue.get.query({ name: "flannel" })).toMatchObject({ state: "failed", retryAt: null });
});

it("takes an archive in place of a shipped chart, with the shipped values and namespace", async () => {
  const { sim, repository, url, catalogue, create, live } = await withRepository();
  const archive = (await standIn("v1.0.0")).archive.toString("base64");
  await catalogue.update.mutate({ name: "flannel", chart: { archive } });
  const shop = await create("shop", { cni: "flannel" });
  await sim.advance("2s");
  expect([live(shop, "network"), repository.requests]).toEqual(["v1.0.0 kube-flannel 10.244.0.0/16", 0]);
  await catalogue.update.mutate({ name: "flannel", chart: { url: `${url}/flannel`, version: "v9.0.0" } });
  await sim.advance("2s");
  expect(live(shop, "network")).toBe("v9.0.0 kube-flannel 10.244.0.0/16");
});

it("ships values that parse, and that use only facts which a cluster has", async () => {
  const { catalogue } = await withRepository();
  const { archive } = await standIn("v1.0.0");
  for (const { name, shipped } of (await catalogue.list.query()).items) {
    const entry = await catalogue.update.mutate({ name, chart: { archive: archive.toString("base64") } });
    expect(entry).toMatchObject({ state: "stored", hasValues: true, namespace: shipped.namespace });
  }
});
