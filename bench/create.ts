import { copyApiServer } from "./support/bare-api-server.ts";
import { org, removeCluster, timeCreate, untilReady, withPlatform } from "./support/platform.ts";
import { printReport, ratioOfMedians } from "./support/report.ts";

const rounds = 5;

await withPlatform(async (bench) => {
  await bench.api.clusters.create.mutate({ org, name: "model" });
  const bareServer = await copyApiServer(bench, (await untilReady(bench, "model")).id);
  await removeCluster(bench, "model");

  const samples = { bare: [] as number[], cold: [] as number[], ready: [] as number[] };
  for (let round = 0; round < rounds; round += 1) {
    samples.bare.push(await bareServer.timeFirstBoot());
    const { firstWrite, ready } = await timeCreate(bench, `cold-${round}`);
    samples.cold.push(firstWrite);
    samples.ready.push(ready);
    await removeCluster(bench, `cold-${round}`);
  }
  const ratios = {
    cold: ratioOfMedians(samples.cold, samples.bare),
    ready: ratioOfMedians(samples.ready, samples.bare),
  };
  printReport({ name: "create", ratios, samples, baseline: bareServer.command });
});
