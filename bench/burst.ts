import { copyControlPlane } from "./support/bare-control-plane.ts";
import { org, removeCluster, untilReady, withPlatform } from "./support/platform.ts";
import { median, printReport, ratioOfMedians } from "./support/report.ts";

const count = 20;
const rounds = Number(process.env.BENCH_ROUNDS ?? 3);

await withPlatform(async (bench) => {
  const { clusters } = bench.api;
  await clusters.create.mutate({ org, name: "model" });
  const bare = await copyControlPlane(bench, (await untilReady(bench, "model")).id);
  await removeCluster(bench, "model");

  const samples = { bare: [] as number[], burst: [] as number[], middle: [] as number[], first: [] as number[] };
  for (let round = 0; round < rounds; round += 1) {
    samples.bare.push(await bare.timeBurst(count));
    const names = Array.from({ length: count }, (_, index) => `burst-${round}-${index}`);
    const start = performance.now();
    const times = await Promise.all(
      names.map(async (name) => {
        await clusters.create.mutate({ org, name });
        await untilReady(bench, name);
        return Math.round(performance.now() - start);
      }),
    );
    samples.burst.push(Math.max(...times));
    samples.middle.push(median(times));
    samples.first.push(Math.min(...times));
    console.error(`round ${round + 1}: bare ${samples.bare.at(-1)}, burst ${samples.burst.at(-1)}`);
    await Promise.all(names.map((name) => removeCluster(bench, name)));
  }
  const ratios = { burst: ratioOfMedians(samples.burst, samples.bare) };
  printReport({ name: "burst", ratios, samples, baseline: `${count} times at once: ${bare.command}` });
});
