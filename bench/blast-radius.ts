import { setTimeout as sleep } from "node:timers/promises";
import type { Store } from "@airfield/db";
import { currentTemplateRevision, parseClusterSpec } from "@airfield/domain";
import { eventually, startEtcd } from "@airfield/testkit";
import { type Bench, openHomeStore, org, removeCluster, timeCreate, withPlatform } from "./support/platform.ts";
import { printReport, ratioOfMedians, timeMs } from "./support/report.ts";

const deletions = 200;
const rounds = 6;
const patience = { timeoutMs: 300_000, intervalMs: 500 };
// Being marked stuck lines all deletions up, and their next tries come 30 to 60 s later: that is when to measure.
const untilRetriesMs = 30_000;

async function timeCreates(bench: Bench, label: string, count: number): Promise<number[]> {
  const samples: number[] = [];
  for (let round = 0; round < count; round += 1) {
    samples.push((await timeCreate(bench, `${label}-${round}`)).firstWrite);
    await removeCluster(bench, `${label}-${round}`);
  }
  return samples;
}

/** The worker is away meanwhile, so none of them gets a process. */
async function seedDeletions({ home, api }: Bench, store: Store, datastoreId: string): Promise<void> {
  const { id: organizationId } = await api.orgs.get.query({ org });
  const common = { labels: {}, spec: parseClusterSpec({}).spec, templateRevision: currentTemplateRevision };
  await home.cli(["service", "stop", "worker"]);
  for (let index = 0; index < deletions; index += 1) {
    const name = `seeded-${index}`;
    const id = await store.clusters.insert({
      ...common,
      organizationId,
      name,
      preferredDatastore: null,
      regionId: "local",
    });
    await store.placements.place(id ?? "", datastoreId);
    await api.clusters.delete.mutate({ org, name });
  }
  await home.cli(["service", "start", "worker"]);
}

async function measure(bench: Bench, store: Store, etcd: Awaited<ReturnType<typeof startEtcd>>): Promise<void> {
  const { admin } = bench.api;
  const attempts = async (): Promise<number> =>
    (await admin.deletions.list.query({ limit: 500 })).items.reduce((sum, deletion) => sum + deletion.attempts, 0);
  const { id } = await admin.datastores.add.mutate({ name: "frozen", ...etcd.connection });
  await admin.datastores.cordon.mutate({ datastore: id });
  await timeCreates(bench, "warm-up", 1);
  // Half of the baseline comes before and half after, so that a drift of the machine cancels out.
  const before = await timeCreates(bench, "before", rounds / 2);

  etcd.freeze();
  await seedDeletions(bench, store, id);
  await eventually(async () => (await store.deletions.countStuck()) === deletions, patience);
  await admin.datastores.uncordon.mutate({ datastore: id });
  await sleep(untilRetriesMs);
  const attemptsBefore = await attempts();
  const stuck = await timeCreates(bench, "stuck", rounds);
  const retried = (await attempts()) - attemptsBefore;
  if ((await store.deletions.countStuck()) !== deletions) throw new Error("The deletions did not stay stuck.");

  await admin.datastores.cordon.mutate({ datastore: id });
  etcd.thaw();
  const drain = await timeMs(() => eventually(async () => (await store.deletions.ids()).length === 0, patience));
  const none = [...before, ...(await timeCreates(bench, "after", rounds / 2))];
  printReport({
    name: "blast-radius",
    ratios: { create: ratioOfMedians(stuck, none) },
    samples: { none, stuck, drain: [drain], attemptCountWhileMeasuring: [retried] },
    baseline: "airfield cluster create NAME, to the first write with its kubeconfig, with no deletion under way",
  });
}

await withPlatform(
  async (bench) => {
    const [store, etcd] = await Promise.all([openHomeStore(bench), startEtcd()]);
    try {
      await measure(bench, store, etcd);
    } finally {
      await Promise.all([store.close(), etcd.close()]);
    }
  },
  { AIRFIELD_DELETION_STUCK_AFTER: "60s" },
);
