import { sleeperName } from "@airfield/testkit";
import { type Fleet, seedFleet } from "./support/fleet.ts";
import { org, untilCluster, withPlatform } from "./support/platform.ts";
import { median, percentile, printReport, ratioOfMedians, record, type Samples, timeFinely } from "./support/report.ts";

const size = Number(process.env.BENCH_CLUSTERS ?? 10_000);
const rounds = Number(process.env.BENCH_ROUNDS ?? 5);
// A trial run renews only this share of each fleet, and names its ratio differently.
const share = Number(process.env.BENCH_RENEWED ?? 1);
const renewal = share === 1 ? "renewAll" : "renewShare";

type Fleets = Record<"small" | "large", Fleet>;

interface Operation {
  perRound: number;
  /** `name` is that of a cluster anywhere in the fleet. */
  run(fleet: Fleet, name: string): Promise<unknown>;
}

function pagePast(name: string): { limit: number; cursor: string } {
  return { limit: 50, cursor: `${name}.${"0".repeat(20)}` };
}

const operations: Record<string, Operation> = {
  list: { perRound: 60, run: ({ api }, name) => api.clusters.list.query({ org, ...pagePast(name) }) },
  get: { perRound: 60, run: ({ api }, name) => api.clusters.get.query({ org, name }) },
  renewOne: {
    perRound: 20,
    async run(fleet, name) {
      await fleet.api.clusters.rotate.mutate({ org, name, target: "certificates" });
      await untilCluster(fleet, name, ({ status }) => status.rotation === null);
    },
  },
  search: { perRound: 20, run: ({ api }, name) => api.clusters.list.query({ org, search: name.slice(-6) }) },
  adminList: { perRound: 20, run: ({ api }, name) => api.admin.clusters.list.query(pagePast(name)) },
  adminCertificates: { perRound: 20, run: ({ api }) => api.admin.certificates.list.query({}) },
  adminOverview: { perRound: 20, run: ({ api }) => api.admin.overview.query() },
};

/** The fleets take turns call by call, so that a drift of the machine cancels out. */
async function timeRound(fleets: Fleets, { run }: Operation, calls: number, round: number): Promise<Samples> {
  const taken: Samples = {};
  for (let call = 0; call < calls; call += 1) {
    for (const [side, fleet] of Object.entries(fleets)) {
      // Scattered by a prime, and short of the end, so that every page is full.
      const name = sleeperName(((round * calls + call) * 7919) % Math.max(1, fleet.size - 50));
      record(taken, side, await timeFinely(() => run(fleet, name)));
    }
  }
  return taken;
}

async function measure(fleets: Fleets): Promise<void> {
  const samples: Samples = {};
  const ratios: Record<string, number> = {};
  const ratioOf = (key: string): number => ratioOfMedians(samples[`${key}.large`] ?? [], samples[`${key}.small`] ?? []);

  for (const [name, operation] of Object.entries(operations)) {
    // To warm both up.
    await timeRound(fleets, operation, operation.perRound / 2, 2 * rounds);
    for (let round = 0; round < rounds; round += 1) {
      for (const [side, values] of Object.entries(await timeRound(fleets, operation, operation.perRound, round))) {
        record(samples, `${name}.${side}`, ...values);
        record(samples, `${name}P95.${side}`, percentile(values, 95));
      }
    }
    ratios[name] = ratioOf(`${name}P95`);
    // Renewing takes long, so these are shown before it begins.
    const p95s = ["large", "small"].map((side) => median(samples[`${name}P95.${side}`] ?? []));
    console.error(`${name}: ratio ${ratios[name]}, of ${p95s.join(" over ")} ms`);
  }
  for (const side of ["small", "large", "small"] as const) {
    const clusters = Math.ceil(share * fleets[side].size);
    const ms = await fleets[side].timeRenewal(clusters);
    record(samples, `${renewal}.${side}`, ms);
    console.error(`${clusters} clusters were renewed in ${ms} ms`);
  }
  ratios[renewal] = ratioOf(renewal);
  samples.databaseMib = [fleets.small.seededMib, fleets.large.seededMib];
  const baseline = `The same calls to a second home with ${fleets.small.size} sleeping clusters in place of ${size}`;
  printReport({ name: "fleet", ratios, samples, baseline });
}

await withPlatform((small) =>
  withPlatform(async (large) =>
    measure({ small: await seedFleet(small, size / 10), large: await seedFleet(large, size) }),
  ),
);
