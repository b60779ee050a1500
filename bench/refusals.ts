import { execFileSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { toolBinary } from "@airfield/local";
import {
  eachFieldFull,
  fullOfKeys,
  malformedBodies,
  malformedManifests,
  overRest,
  overTrpc,
  procedures,
  unknownKeys,
} from "@airfield/testkit/malformed";
import type { PlainRequest } from "@airfield/testkit/send";
import type { Errand } from "./support/busy-client.ts";
import { type Bench, org, untilAsleep, withPlatform } from "./support/platform.ts";
import { median, percentile, printReport, ratioOfMedians, record, type Samples, timeFinely } from "./support/report.ts";

const rounds = Number(process.env.BENCH_ROUNDS ?? 5);
const reads = 200;
const readEveryMs = 20;

const rest = (method: string, path: string, body?: object): PlainRequest => ({
  method,
  path: `/api/v1/orgs/${org}/${path}`,
  body: JSON.stringify(body),
});

/** What a deployment script does. */
const validRequests = [
  rest("GET", "clusters"),
  rest("GET", "clusters/busy"),
  rest("PATCH", "clusters/busy", { labels: { release: "blue" } }),
  rest("POST", "manifests", {
    manifest: "apiVersion: airfield/v1\nkind: Cluster\nmetadata: { name: busy }\n",
    dryRun: true,
  }),
  rest("GET", "events?limit=20"),
  rest("PATCH", "clusters/busy", { labels: { release: "green" } }),
];

/** Nearly 16 MiB, with the fault in the last line. */
const largeMalformedBundle = `${`---\ndata:\n${"  - description: What this field is for.\n".repeat(20_000)}`.repeat(20)}: [`;

/** The slowest that is allowed, and the wrong password for it. */
function slowAuthority({ home }: Bench): object {
  const key = join(home.dir, "bench.key");
  writeFileSync(
    key,
    generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" }),
  );
  const args = ["pkcs12", "-export", "-nocerts", "-inkey", key, "-iter", "300000", "-passout", "pass:right"];
  return {
    pkcs12: execFileSync(join(dirname(toolBinary("node")), "openssl"), args).toString("base64"),
    password: "wrong",
  };
}

function malformedRequests(bench: Bench): Record<string, PlainRequest[]> {
  const changes = procedures.filter(({ type, schema }) => type === "mutation" && schema);
  const widest = changes.filter(({ path }) => ["clusters.create", "admin.deletions.orphanAll"].includes(path));
  const flags = Array.from({ length: 256 }, (_, index) => `--an-unheard-of-flag-${index}=1`);
  return {
    keys: changes.flatMap((each) => [
      overTrpc(each, fullOfKeys(each)),
      ...(each.rest ? [overRest(each.rest, fullOfKeys(each))] : []),
    ]),
    fields: widest.flatMap((each) =>
      eachFieldFull(each)
        .map(({ input }) => overTrpc(each, input))
        .filter(({ body = "" }) => body.length > 20_000),
    ),
    bodies: Object.values(malformedBodies).map((body) => ({
      method: "POST",
      path: "/api/trpc/account.previewPasswordLink",
      body,
    })),
    batches: [
      {
        method: "POST",
        path: `/api/trpc/${Array(50).fill("clusters.create")}?batch=1`,
        body: JSON.stringify({ ...Array(50).fill(unknownKeys(30, 200)) }),
      },
    ],
    flags: [
      rest("POST", "clusters", {
        name: "x",
        spec: { extraArgs: { apiServer: flags, controllerManager: flags, scheduler: flags } },
      }),
    ],
    manifests: Object.values(malformedManifests).flatMap((manifest) => [
      rest("POST", "manifests", { manifest }),
      rest("POST", "bundles", { name: "x", cluster: "busy", manifest }),
    ]),
    uploads: [rest("POST", "bundles", { name: "x", cluster: "busy", manifest: largeMalformedBundle })],
    authority: [rest("POST", "clusters", { name: "x", certificateAuthority: slowAuthority(bench) })],
  };
}

/** Reads go out by the clock, so a stall counts against every read that it holds up. */
async function readBeside({ api }: Bench, errand: Errand): Promise<{ p95: number; theirs: number }> {
  const client = new Worker(new URL("./support/busy-client.ts", import.meta.url), { workerData: errand });
  await once(client, "message");
  const finished = once(client, "message");
  const times = Array.from({ length: reads }, async (_, index) => {
    await sleep(index * readEveryMs);
    return timeFinely(() => api.clusters.get.query({ org, name: "quiet" }));
  });
  const p95 = percentile(await Promise.all(times), 95);
  client.postMessage("stop");
  const [theirs] = await finished;
  await client.terminate();
  return { p95, theirs: median(theirs) };
}

await withPlatform(
  async (bench) => {
    const { api, home } = bench;
    for (const name of ["quiet", "busy"]) {
      await api.clusters.create.mutate({ org, name, asleep: true });
      await untilAsleep(bench, name);
    }
    const { token } = await api.apiKeys.create.mutate({ org, name: "busy", role: "admin" });
    const malformed = malformedRequests(bench);
    const samples: Samples = {};
    // The first round warms up.
    for (let round = 0; round <= rounds; round += 1) {
      for (const [kind, requests] of Object.entries({ valid: validRequests, ...malformed })) {
        const { p95, theirs } = await readBeside(bench, {
          caller: { url: home.url, token },
          requests,
          valid: kind === "valid",
        });
        if (round === 0) continue;
        record(samples, kind, p95);
        record(samples, `${kind}Answer`, theirs);
      }
    }
    const each = Object.fromEntries(
      Object.keys(malformed).map((kind) => [kind, ratioOfMedians(samples[kind] ?? [], samples.valid ?? [])]),
    );
    const ratios = { neighbour: Math.max(...Object.values(each)), ...each };
    const baseline = "the p95 of the same reads beside a client that lists, reads, labels and dry-runs without pause";
    printReport({ name: "refusals", ratios, samples, baseline });
  },
  // No refusal is to come from the rate limit.
  { AIRFIELD_API_RATE_LIMIT: "1000000", AIRFIELD_WARM_POOL: "0" },
);
