import { setTimeout as sleep } from "node:timers/promises";
import { kubectl } from "@airfield/testkit";
import { copyApiServer } from "./support/bare-api-server.ts";
import { org, untilAsleep, untilReady, withPlatform } from "./support/platform.ts";
import { printReport, ratioOfMedians, timeMs } from "./support/report.ts";

const rounds = Number(process.env.BENCH_ROUNDS ?? 5);
const name = "sleeper";
// So that B does not share the machine with the end of the stop.
const settleMs = 500;

await withPlatform(async (bench) => {
  const { api } = bench;
  await api.clusters.create.mutate({ org, name, spec: { sleep: { wakeOnConnect: true } } });
  const bareServer = await copyApiServer(bench, (await untilReady(bench, name)).id);
  const { kubeconfig } = await api.clusters.kubeconfig.mutate({ org, name });

  async function get(): Promise<void> {
    const { code, stderr } = await kubectl(kubeconfig, ["get", "namespace", "default"]);
    if (code !== 0) throw new Error(`kubectl failed: ${stderr}`);
  }

  const samples = { bare: [] as number[], wake: [] as number[], awake: [] as number[] };
  for (let round = 0; round < rounds; round += 1) {
    samples.awake.push(await timeMs(get));
    await api.clusters.sleep.mutate({ org, name });
    await untilAsleep(bench, name);
    await sleep(settleMs);
    samples.bare.push(await bareServer.timeFirstBoot());
    samples.wake.push(await timeMs(get));
    await untilReady(bench, name);
  }
  const ratios = { wake: ratioOfMedians(samples.wake, samples.bare) };
  printReport({ name: "wake", ratios, samples, baseline: bareServer.command });
});
