import { copyControlPlane } from "./support/bare-control-plane.ts";
import { type CpuTimes, cpuOfHome, cpuSince } from "./support/cpu.ts";
import { org, removeCluster, untilReady, withPlatform } from "./support/platform.ts";
import { median, printReport, ratioOfMedians } from "./support/report.ts";

const count = Number(process.env.BENCH_CLUSTERS ?? 20);
const rounds = Number(process.env.BENCH_ROUNDS ?? 3);

await withPlatform(async (bench) => {
  const { clusters } = bench.api;
  await clusters.create.mutate({ org, name: "model" });
  const bare = await copyControlPlane(bench, (await untilReady(bench, "model")).id);
  await removeCluster(bench, "model");

  const samples = { bare: [] as number[], burst: [] as number[], middle: [] as number[], first: [] as number[] };
  const cpu: Record<string, number[]> = {};
  const noteCpu = (side: string, times: CpuTimes): void => {
    for (const [name, ms] of Object.entries(times)) cpu[`${side} ${name}`] = [...(cpu[`${side} ${name}`] ?? []), ms];
  };
  for (let round = 0; round < rounds; round += 1) {
    const idle = await cpuOfHome(bench);
    const baseline = await bare.timeBurst(count);
    const before = await cpuOfHome(bench);
    samples.bare.push(baseline.ms);
    console.error(`round ${round + 1}: bare ${baseline.ms}`);
    noteCpu("bare cpu", { ...cpuSince(idle, before), ...baseline.cpu });
    const names = Array.from({ length: count }, (_, index) => `burst-${round}-${index}`);
    const start = performance.now();
    const times = await Promise.all(
      names.map(async (name) => {
        await clusters.create.mutate({ org, name });
        await untilReady(bench, name);
        const ms = Math.round(performance.now() - start);
        console.error(`${name} is ready after ${ms}`);
        return ms;
      }),
    );
    noteCpu("burst cpu", cpuSince(before, await cpuOfHome(bench)));
    samples.burst.push(Math.max(...times));
    samples.middle.push(median(times));
    samples.first.push(Math.min(...times));
    console.error(`round ${round + 1}: burst ${samples.burst.at(-1)}`);
    if (round + 1 < rounds) await Promise.all(names.map((name) => removeCluster(bench, name)));
  }
  const ratios = { burst: ratioOfMedians(samples.burst, samples.bare) };
  printReport({
    name: "burst",
    ratios,
    samples: { ...samples, ...cpu },
    baseline: `${count} times at once: ${bare.command}`,
  });
});
