import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { StoredEntry } from "@airfield/domain";
import { EtcdClient, PrefixWriter } from "@airfield/etcd";
import { projectRoot } from "@airfield/local";
import { eventually, freePort, startPlatform, startSharedServices, type TestPlatform } from "@airfield/testkit";
import { endedWithRun, withCleanup } from "./support/cleanup.ts";
import { org } from "./support/platform.ts";
import { printReport, ratioOfMedians, timeMs } from "./support/report.ts";

const rounds = Number(process.env.BENCH_ROUNDS ?? 5);
const objectBytes = 4096;
/** As the API server lists. */
const barePageKeys = 500;
const ref = { org, name: "tenant" };

/** Half random and half repeated, so that compression has real work and a real gain. */
function objectAt(index: number): StoredEntry {
  const value = Buffer.alloc(objectBytes, '{"apiVersion":"v1","kind":"ConfigMap","metadata":{"namespace":"default"}}');
  value.write(randomBytes(objectBytes * 0.375).toString("base64"));
  return { key: Buffer.from(`configmaps/default/object-${String(index).padStart(6, "0")}`), value, lease: null };
}

async function bareRead(admin: EtcdClient, prefix: string, objects: number): Promise<void> {
  const request = { range_end: Buffer.from(`${prefix.slice(0, -1)}0`), limit: barePageKeys };
  let key = Buffer.from(prefix);
  for (let read = 0; read < objects; ) {
    const { kvs } = await admin.call((etcd) => etcd.kv.range({ ...request, key }));
    const last = kvs.at(-1);
    if (last === undefined) throw new Error(`The prefix has ${read} of ${objects} objects.`);
    read += kvs.length;
    key = Buffer.concat([last.key, Buffer.of(0)]);
  }
}

/** Gives the peak resident memory, in MiB, of a worker process that lived for `work` alone. */
async function withWorker(platform: TestPlatform, work: () => Promise<unknown>): Promise<number> {
  const env = { ...process.env, ...platform.environment, AIRFIELD_WORKER_PORT: String(await freePort()) };
  const worker = spawn(process.execPath, [join(projectRoot, "apps/worker/src/main.ts")], { env, stdio: "inherit" });
  const ended = once(endedWithRun(worker), "close");
  try {
    await eventually(async () => (await platform.core.store.workers.list()).length > 0);
    await work();
    return Math.round(Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${worker.pid}/status`, "utf8"))?.[1]) / 1024);
  } finally {
    worker.kill();
    await ended;
  }
}

/** A new worker measures every tenant once, which must not fall into a timed part. */
async function untilEtcdRests({ etcd }: TestPlatform): Promise<void> {
  const ticks = (): number => Number(readFileSync(`/proc/${etcd.pid()}/stat`, "utf8").split(" ")[13]);
  const history: number[] = [];
  const rested = (): boolean => history.push(ticks()) > 10 && ticks() - Number(history.at(-10)) <= 10;
  await eventually(rested, { intervalMs: 200 });
}

async function backUp({ api }: TestPlatform, objects: number): Promise<number> {
  let id = "";
  const elapsed = await timeMs(async () => {
    ({ id } = await api.backups.create.mutate(ref));
    await eventually(async () => (await api.backups.get.query({ org, id })).finishedAt !== null);
  });
  const backup = await api.backups.delete.mutate({ org, id });
  if (backup.objects !== objects) throw new Error(`The backup has ${backup.objects} objects. ${backup.message}`);
  return elapsed;
}

async function measure(platform: TestPlatform): Promise<void> {
  const { api, etcd } = platform;
  const { adminCertificate: certificate, adminKey: privateKey } = etcd.connection;
  const admin = new EtcdClient({ ...etcd.connection, client: { certificate, privateKey } });
  await api.clusters.create.mutate({ ...ref, asleep: true });
  await withWorker(platform, () =>
    eventually(async () => (await api.clusters.get.query(ref)).status.phase === "Sleeping"),
  );
  const prefix = (await api.clusters.get.query(ref)).status.datastore?.prefix ?? "";
  const writer = new PrefixWriter(admin, prefix);
  const samples: Record<string, number[]> = {};
  const of = (name: string): number[] => (samples[name] ??= []);

  let objects = 0;
  for (const mebibytes of [20, 200]) {
    for (; objects * objectBytes < mebibytes * 1024 ** 2; objects += 256) {
      await writer.write(Array.from({ length: 256 }, (_, index) => objectAt(objects + index)));
    }
    for (let round = 0; round < rounds; round += 1) {
      const peak = await withWorker(platform, async () => {
        await untilEtcdRests(platform);
        of(`bare${mebibytes}`).push(await timeMs(() => bareRead(admin, prefix, objects)));
        of(`backup${mebibytes}`).push(await backUp(platform, objects));
      });
      of(`peakMiB${mebibytes}`).push(peak);
    }
  }
  admin.close();
  const ratios = {
    backup: ratioOfMedians(of("backup200"), of("bare200")),
    memory: ratioOfMedians(of("peakMiB200"), of("peakMiB20")),
  };
  const baseline = `etcd3 kv.range({ key, range_end, limit: ${barePageKeys} }) over ${prefix}, page after page`;
  printReport({ name: "backup", ratios, samples, baseline });
}

await withCleanup(
  async () => ({ close: await startSharedServices() }),
  () => withCleanup(() => startPlatform({ worker: false }), measure),
);
