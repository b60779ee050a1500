import { leafNames } from "@airfield/domain";
import { eventually, pidsOf, servedCertificate, startPlatform } from "@airfield/testkit";
import { expect, it, onTestFinished } from "vitest";
import { eventsOf, kubeconfigOf, org, startTraffic } from "./support.ts";

const name = "brief";

it("renews every leaf and serves the new certificate, with no restart and no failed request", async () => {
  const platform = await startPlatform({ settings: { AIRFIELD_CERTIFICATE_LIFETIME: "30s" } });
  onTestFinished(() => platform.close());
  await platform.api.clusters.create.mutate({ org, name });
  const { id, status } = await platform.ready(name);
  const kubeconfig = await kubeconfigOf(platform, name);
  const servers = await pidsOf(platform.home, id, "kube-apiserver");
  const clients = [startTraffic(() => kubeconfig), startTraffic(() => kubeconfig, { keepAlive: true })];
  const served = async () => (await servedCertificate(status.endpoint)).fingerprint256;
  const first = await served();

  await eventually(async () => {
    const events = await eventsOf(platform, id, "cluster.certificates_issued");
    const renewed = events.flatMap(({ data }) => (data.reason.includes("Two thirds") ? data.certificates : []));
    expect(renewed).toEqual(expect.arrayContaining([...leafNames]));
    expect(await served()).not.toBe(first);
  });
  for (const { failures, written } of await Promise.all(clients.map((client) => client.stop()))) {
    expect(failures).toEqual([]);
    expect(written).not.toEqual([]);
  }
  expect(await pidsOf(platform.home, id, "kube-apiserver")).toEqual(servers);
});
