import type { Store } from "@airfield/db";
import { bundleSetName } from "@airfield/domain";
import { eventually, kubectl } from "@airfield/testkit";
import { stringify } from "yaml";
import { applications } from "./support/applications.ts";
import { withCleanup } from "./support/cleanup.ts";
import { cpuOfHome, cpuSince } from "./support/cpu.ts";
import {
  type Bench,
  openHomeStore,
  org,
  quickPoll,
  removeCluster,
  untilReady,
  withPlatform,
} from "./support/platform.ts";
import { printReport, ratioOfMedians, record, type Samples, timeMs } from "./support/report.ts";

const rounds = Number(process.env.BENCH_ROUNDS ?? 5);
const baseline = ["apply", "--server-side", "-f", "-"];
const samples: Samples = {};

interface Target {
  id: string;
  name: string;
  kubeconfig: string;
}

function manifestOf(count: number): string {
  return applications(count)
    .map((object) => stringify(object, { aliasDuplicateObjects: false }))
    .join("---\n");
}

async function untilApplied(store: Store, clusterId: string, set: string): Promise<void> {
  const stateOf = async (): Promise<{ state: string; message: string } | undefined> =>
    (await store.applyJobs.find(clusterId))?.sets.find(({ name }) => name === set);
  await eventually(async () => ["applied", "failed"].includes((await stateOf())?.state ?? ""), quickPoll);
  const outcome = await stateOf();
  if (outcome?.state !== "applied") throw new Error(`${set} did not apply: ${outcome?.message}`);
}

/** Each sample has a new cluster, so that none pays for the controllers' work on an earlier one. */
async function measure(
  bench: Bench,
  store: Store,
  key: string,
  work: (target: Target) => Promise<void>,
): Promise<void> {
  const name = `${key.toLowerCase()}-${samples[key]?.length ?? 0}`;
  const { id } = await bench.api.clusters.create.mutate({ org, name });
  await untilReady(bench, name);
  await untilApplied(store, id, "coredns");
  const { kubeconfig } = await bench.api.clusters.kubeconfig.mutate({ org, name });
  const before = await cpuOfHome(bench);
  record(samples, key, await timeMs(() => work({ id, name, kubeconfig })));
  console.error(`${name}, CPU time: ${JSON.stringify(cpuSince(before, await cpuOfHome(bench)))}`);
  await removeCluster(bench, name);
}

await withPlatform((bench) =>
  withCleanup(
    () => openHomeStore(bench),
    async (store) => {
      const [small, large] = [manifestOf(500), manifestOf(2000)];
      const asBundle =
        (manifest: string) =>
        async ({ id, name }: Target): Promise<void> => {
          await bench.api.bundles.create.mutate({ org, name, cluster: name, manifest });
          await untilApplied(store, id, bundleSetName(name));
        };
      for (let round = 0; round < rounds; round += 1) {
        await measure(bench, store, "kubectl500", async ({ kubeconfig }) => {
          const { code, stderr } = await kubectl(kubeconfig, baseline, { stdin: small });
          if (code !== 0) throw new Error(stderr);
        });
        await measure(bench, store, "bundle500", asBundle(small));
        await measure(bench, store, "bundle2000", asBundle(large));
      }
      const { kubectl500 = [], bundle500 = [], bundle2000 = [] } = samples;
      const ratios = { apply: ratioOfMedians(bundle500, kubectl500), growth: ratioOfMedians(bundle2000, bundle500) };
      printReport({ name: "bundle", ratios, samples, baseline: `kubectl ${baseline.join(" ")}` });
    },
  ),
);
