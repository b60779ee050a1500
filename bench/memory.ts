import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connectSupervisor } from "@airfield/local";
import { eventually } from "@airfield/testkit";
import { endedWithRun } from "./support/cleanup.ts";
import { type Bench, org, serviceOf, untilAsleep, untilReady, withPlatform } from "./support/platform.ts";
import { median, printReport, record, type Samples } from "./support/report.ts";

const rounds = Number(process.env.BENCH_ROUNDS ?? 3);
const creatingAtOnce = 4;
const settleMs = 2000;

interface Kind {
  perRound: number;
  goalKib: number;
  add(bench: Bench, name: string): Promise<unknown>;
}

async function addAsleep(bench: Bench, name: string, spec?: object): Promise<void> {
  await bench.api.clusters.create.mutate({ org, name, spec, asleep: true });
  await untilAsleep(bench, name);
}

const kinds: Record<string, Kind> = {
  asleep: { perRound: 120, goalKib: 50, add: addAsleep },
  // A route, a listener and a record in the supervisor.
  wakeable: {
    perRound: 32,
    goalKib: 50,
    async add(bench, name) {
      await addAsleep(bench, name, { sleep: { wakeOnConnect: true } });
      await bench.api.clusters.kubeconfig.mutate({ org, name });
    },
  },
  awake: {
    perRound: 4,
    goalKib: 1024,
    async add(bench, name) {
      await bench.api.clusters.create.mutate({ org, name });
      await untilReady(bench, name);
    },
  },
};

/** The same program, but as a child that collects its garbage when asked. */
async function takeOver(bench: Bench, service: "web" | "worker"): Promise<ChildProcess> {
  const { command, args, env, cwd } = (await serviceOf(bench, service)).declaration;
  const { code, stderr } = await bench.home.cli(["service", "stop", service]);
  if (code !== 0) throw new Error(`Could not stop ${service}: ${stderr}`);
  const probe = ["--expose-gc", `--import=${join(import.meta.dirname, "support/collect-garbage.ts")}`];
  return endedWithRun(spawn(command, [...probe, ...args], { env, cwd, stdio: ["ignore", "ignore", "inherit", "ipc"] }));
}

/** Without the pages of program files, which clusters do not add to. */
function residentKib(pid: number | null | undefined): number {
  return Number(/^RssAnon:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]);
}

async function weigh(bench: Bench, children: Record<string, ChildProcess>): Promise<Record<string, number>> {
  await sleep(settleMs);
  const resident: Record<string, number> = {
    supervisor: residentKib(await connectSupervisor(bench.home.dir).pid()),
    router: residentKib((await serviceOf(bench, "router")).pid),
  };
  let heap = 0;
  for (const [name, child] of Object.entries(children)) {
    child.send("collect");
    heap += (await once(child, "message", { signal: AbortSignal.timeout(60_000) }))[0] / 1024;
    // Freed pages go back to the system on another thread.
    await sleep(300);
    resident[name] = residentKib(child.pid);
  }
  return { ...resident, heap, resident: Object.values(resident).reduce((sum, kib) => sum + kib) };
}

async function measure(bench: Bench, children: Record<string, ChildProcess>): Promise<void> {
  const samples: Samples = {};
  const ratios: Record<string, number> = {};
  let made = 0;
  for (const [kind, { perRound, goalKib, add }] of Object.entries(kinds)) {
    let before: Record<string, number> | undefined;
    // The first round loads the code and fills the caches that all further clusters share.
    for (let round = 0; round <= rounds; round += 1) {
      for (let added = 0; added < perRound; added += creatingAtOnce) {
        await Promise.all(Array.from({ length: creatingAtOnce }, () => add(bench, `${kind}-${made++}`)));
      }
      const after = await weigh(bench, children);
      record(samples, "totalResidentKib", after.resident ?? 0);
      for (const [part, kib] of Object.entries(before ?? {})) {
        record(samples, `${kind}.${part}Kib`, Math.round(((after[part] ?? 0) - kib) / perRound));
      }
      before = after;
    }
    ratios[kind] = Number((median(samples[`${kind}.residentKib`] ?? []) / goalKib).toFixed(3));
    console.error(`${kind}: ratio ${ratios[kind]}`);
  }
  const baseline = "The goals for resident memory: 1,024 KiB for a further cluster that is awake, 50 KiB asleep";
  printReport({ name: "memory", ratios, samples, baseline });
}

await withPlatform(async (bench) => {
  const children = { web: await takeOver(bench, "web"), worker: await takeOver(bench, "worker") };
  try {
    await eventually(async () => (await fetch(`${bench.home.url}/readyz`)).ok);
    await measure(bench, children);
  } finally {
    for (const child of Object.values(children)) child.kill("SIGKILL");
  }
});
