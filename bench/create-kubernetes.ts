import { inOwnNetwork, startKubernetesRegion, type TestRegion } from "@airfield/testkit/nodes";
import { callerOf } from "@airfield/testkit/runtime-contract";
import { applyCommand, copyObjects, untilFirstWrite } from "./support/applied-objects.ts";
import { withCleanup } from "./support/cleanup.ts";
import { org, removeCluster, untilCluster, untilReady } from "./support/platform.ts";
import { printReport, ratioOfMedians, timeMs } from "./support/report.ts";

const rounds = Number(process.env.BENCH_ROUNDS ?? 5);

// A ClusterIP can be asked for, so the baseline gets the address that is in its certificate.
const openRegion = (): Promise<TestRegion> =>
  startKubernetesRegion({}, { settings: { service: { type: "ClusterIP" } } });

async function measure(region: TestRegion): Promise<void> {
  const { platform, management } = region;
  const create = (name: string): Promise<unknown> =>
    platform.api.clusters.create.mutate({ org, name, spec: { region: region.name } });

  async function timeCreate(name: string): Promise<number> {
    return timeMs(async () => {
      await create(name);
      await untilCluster(platform, name, ({ status }) => status.endpoint !== null);
      await untilFirstWrite(callerOf((await platform.api.clusters.kubeconfig.mutate({ org, name })).kubeconfig));
    });
  }

  await create("model");
  const copy = await copyObjects(management, (await untilReady(platform, "model")).id);
  await removeCluster(platform, "model");

  const samples = { applied: [] as number[], cold: [] as number[] };
  for (let round = 0; round < rounds; round += 1) {
    samples.applied.push(await copy.timeFirstWrite());
    samples.cold.push(await timeCreate(`cold-${round}`));
    console.error(`Round ${round + 1}: ${samples.cold.at(-1)} ms, and ${samples.applied.at(-1)} ms with kubectl.`);
    await removeCluster(platform, `cold-${round}`);
  }
  const ratios = { cold: ratioOfMedians(samples.cold, samples.applied) };
  printReport({ name: "create-kubernetes", ratios, samples, baseline: `kubectl ${applyCommand.join(" ")}` });
}

await inOwnNetwork(() => withCleanup(openRegion, measure));
