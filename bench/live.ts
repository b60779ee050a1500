import { fork } from "node:child_process";
import { once } from "node:events";
import { get, type IncomingMessage } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { withDeadline } from "@airfield/domain";
import pg from "pg";
import { type Bench, databaseUrlOf, org, untilAsleep, withPlatform } from "./support/platform.ts";
import { percentile, printReport, ratioOfMedians, timeFinely } from "./support/report.ts";

const subscribers = 1000;
const rounds = Number(process.env.BENCH_ROUNDS ?? 5);
const changesPerRound = 40;
const pauseMs = 30;
const connectingAtOnce = 25;
const bareProgram = join(import.meta.dirname, "support/bare-fan-out.ts");

/** Readers that only look for a word, so that their own work hides as little as it can. */
class Audience {
  private readonly streams: IncomingMessage[] = [];
  private word = "";
  private missing = new Set<IncomingMessage>();
  private onComplete = (): void => {};

  async join(url: string, headers: Record<string, string>, firstWord: string): Promise<void> {
    const [stream] = (await once(get(url, { headers, agent: false }), "response")) as [IncomingMessage];
    const greeted = Promise.withResolvers<void>();
    let tail = "";
    this.streams.push(stream);
    stream.setEncoding("latin1").on("data", (chunk: string) => {
      const text = tail + chunk;
      tail = text.slice(-32);
      if (this.word === "" && text.includes(firstWord)) greeted.resolve();
      if (text.includes(this.word) && this.missing.delete(stream) && this.missing.size === 0) this.onComplete();
    });
    await withDeadline(greeted.promise, 60_000, url);
  }

  untilAllRead(word: string): Promise<void> {
    this.word = word;
    this.missing = new Set(this.streams);
    return withDeadline(new Promise((resolve) => (this.onComplete = resolve)), 60_000, "A subscriber");
  }

  leave(): void {
    for (const stream of this.streams) stream.destroy();
  }
}

async function gather(url: string, headers: Record<string, string>): Promise<Audience> {
  const audience = new Audience();
  for (let joined = 0; joined < subscribers; joined += connectingAtOnce) {
    await Promise.all(Array.from({ length: connectingAtOnce }, () => audience.join(url, headers, "first")));
  }
  return audience;
}

async function measure(bench: Bench, database: pg.Client, barePort: number): Promise<void> {
  const name = "watched";
  await bench.api.clusters.create.mutate({ org, name, asleep: true, labels: { word: "first" } });
  const cluster = await untilAsleep(bench, name);
  const liveUrl = `${bench.home.url}/api/trpc/live.cluster?input=${encodeURIComponent(JSON.stringify({ org, name }))}`;
  const audiences = {
    push: await gather(liveUrl, { authorization: `Bearer ${bench.home.token}` }),
    bare: await gather(`http://127.0.0.1:${barePort}`, {}),
  };
  const writes = {
    push: (labels: object) => database.query(`UPDATE "Cluster" SET labels = $2 WHERE id = $1`, [cluster.id, labels]),
    bare: (labels: object) =>
      database.query("SELECT pg_notify('bare', $1)", [{ type: "cluster", cluster: { ...cluster, labels } }]),
  };

  let changes = 0;
  async function timeChange(side: "push" | "bare"): Promise<number> {
    const word = `change-${++changes}-made`;
    await sleep(pauseMs);
    await database.query("BEGIN");
    await writes[side]({ word });
    const read = audiences[side].untilAllRead(word);
    return timeFinely(() => Promise.all([database.query("COMMIT"), read]));
  }

  const samples = { push: [] as number[], bare: [] as number[], pushP95: [] as number[], bareP95: [] as number[] };
  // The round before the first warms both servers up.
  for (let round = -1; round < rounds; round += 1) {
    const taken = { push: [] as number[], bare: [] as number[] };
    for (let change = 0; change < changesPerRound; change += 1) {
      for (const side of ["push", "bare"] as const) taken[side].push(await timeChange(side));
    }
    for (const side of round < 0 ? [] : (["push", "bare"] as const)) {
      samples[side].push(...taken[side]);
      samples[`${side}P95`].push(percentile(taken[side], 95));
    }
  }
  for (const audience of Object.values(audiences)) audience.leave();
  const ratios = { push: ratioOfMedians(samples.pushP95, samples.bareP95) };
  printReport({ name: "live", ratios, samples, baseline: "node bench/support/bare-fan-out.ts" });
}

await withPlatform(async (bench) => {
  const url = await databaseUrlOf(bench);
  const bareServer = fork(bareProgram, { env: { DATABASE_URL: url } });
  const database = new pg.Client(url);
  try {
    const [port] = await once(bareServer, "message");
    await database.connect();
    // A wait for the disk would be in one side's time only.
    await database.query("SET synchronous_commit = off");
    await measure(bench, database, port);
  } finally {
    bareServer.kill();
    await database.end();
  }
});
