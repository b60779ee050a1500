import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "@airfield/testkit";
import { copyApiServer } from "./support/bare-api-server.ts";
import { type Bench, org, removeCluster, timeCreate, untilReady, withPlatform } from "./support/platform.ts";
import { printReport, ratioOfMedians } from "./support/report.ts";

const rounds = Number(process.env.BENCH_ROUNDS ?? 5);
// A controller manager is busy for a moment after it is ready; a pooled plane is normally long past that.
const settleMs = 1000;

async function timePooledCreate(bench: Bench, name: string): Promise<number> {
  const plane = await eventually(async () => {
    const [pool] = (await bench.api.admin.pools.list.query()).items;
    return pool?.planes.find(({ state }) => state === "ready")?.id ?? false;
  });
  await sleep(settleMs);
  const { firstWrite } = await timeCreate(bench, name);
  if ((await untilReady(bench, name)).id !== plane) throw new Error(`${name} did not come from the pool.`);
  return firstWrite;
}

await withPlatform(async (bench) => {
  await bench.api.clusters.create.mutate({ org, name: "model" });
  const bareServer = await copyApiServer(bench, (await untilReady(bench, "model")).id);
  await removeCluster(bench, "model");

  const samples = { bare: [] as number[], cold: [] as number[], ready: [] as number[], pooled: [] as number[] };
  const stages = { launched: [] as number[], serverReady: [] as number[] };
  for (let round = 0; round < rounds; round += 1) {
    samples.bare.push(await bareServer.timeFirstBoot());
    const start = Date.now();
    const { firstWrite, ready } = await timeCreate(bench, `cold-${round}`);
    samples.cold.push(firstWrite);
    samples.ready.push(ready);
    const { steps } = (await untilReady(bench, `cold-${round}`)).status;
    const boot = steps.find(({ name }) => name === "startApiServer");
    stages.launched.push(Date.parse(boot?.startedAt ?? "") - start);
    stages.serverReady.push(Date.parse(boot?.finishedAt ?? "") - start);
    await removeCluster(bench, `cold-${round}`);
  }
  // A pool of one that refills by itself, as after `airfield up`.
  await bench.api.admin.pools.set.mutate({ size: 1 });
  for (let round = 0; round < rounds; round += 1) {
    samples.pooled.push(await timePooledCreate(bench, `pooled-${round}`));
    await removeCluster(bench, `pooled-${round}`);
  }
  const ratios = {
    cold: ratioOfMedians(samples.cold, samples.bare),
    pooled: ratioOfMedians(samples.pooled, samples.bare),
    ready: ratioOfMedians(samples.ready, samples.bare),
  };
  printReport({ name: "create", ratios, samples: { ...samples, ...stages }, baseline: bareServer.command });
});
