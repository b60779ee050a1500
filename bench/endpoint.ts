import { eventually, tenantClient } from "@airfield/testkit";
import { copyApiServer } from "./support/bare-api-server.ts";
import { org, quickPoll, untilReady, withPlatform } from "./support/platform.ts";
import { printReport, ratioOfMedians, timeMs } from "./support/report.ts";

const rounds = 5;
const name = "renamed";

await withPlatform(async (bench) => {
  const { clusters } = bench.api;
  await clusters.create.mutate({ org, name, spec: { endpoint: { hostname: "first.example.test" } } });
  const { id, status } = await untilReady(bench, name);
  const { kubeconfig } = await clusters.kubeconfig.mutate({ org, name });
  const bareServer = await copyApiServer(bench, id);
  const { port } = new URL(status.endpoint ?? "");

  const samples = { bare: [] as number[], hostname: [] as number[], confirmed: [] as number[] };
  for (let round = 0; round < rounds; round += 1) {
    samples.bare.push(await bareServer.timeFirstBoot());
    const hostname = `round-${round}.example.test`;
    const tenant = tenantClient(kubeconfig, { server: `https://${hostname}:${port}` });
    const served = await timeMs(async () => {
      await clusters.update.mutate({ org, name, spec: { endpoint: { hostname } } });
      await eventually(async () => (await tenant.send("GET", "/version")).status === 200, quickPoll);
    });
    samples.hostname.push(served);
    samples.confirmed.push(served + (await timeMs(() => untilReady(bench, name))));
  }
  const ratios = {
    hostname: ratioOfMedians(samples.hostname, samples.bare),
    confirmed: ratioOfMedians(samples.confirmed, samples.bare),
  };
  printReport({ name: "endpoint", ratios, samples, baseline: bareServer.command });
});
