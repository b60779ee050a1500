import { eventually, startEtcd, startPlatform } from "@airfield/testkit";
import { afterAll, afterEach, beforeAll, expect, it } from "vitest";
import { etcdctl, untilHealth, untilReaped } from "../datastores/support.ts";
import { org, statusOf } from "../support.ts";
import {
  backUp,
  briskChecks,
  createQuietCluster,
  prefixOf,
  restore,
  revisionOf,
  rightsOf,
  storedUnder,
  untilEnded,
  untilOnly,
  valuesUnder,
} from "./support.ts";

const names = ["one", "two", "three"];
let platform, local, east, moves;
let afterEffect;

const prefixes = () => Promise.all(names.map((name) => prefixOf(platform, name)));

async function move(name, options, phase = "succeeded") {
  await moves.start.mutate({ cluster: `${org}/${name}`, ...options });
  return untilEnded(platform, name, phase);
}

beforeAll(async () => {
  [platform, east] = await Promise.all([startPlatform({ worker: false, settings: briskChecks }), startEtcd()]);
  local = platform.etcd;
  moves = platform.api.admin.moves;
  platform.startWorker({ afterEffect: async (effect) => afterEffect?.(effect) });
  await Promise.all(names.map((name) => createQuietCluster(platform, name, { name })));
});
afterEach(() => {
  afterEffect = undefined;
});
afterAll(() => Promise.all([platform?.close(), east?.close()]));

it("refuses a move that has nowhere to go", async () => {
  const cluster = `${org}/one`;
  await expect(moves.start.mutate({ cluster })).rejects.toThrow(/No other datastore/);
  await expect(moves.start.mutate({ cluster, to: "local" })).rejects.toThrow(/^to: .* on datastore local already/);
  await platform.api.admin.datastores.add.mutate({ name: "east", ...east.connection });
  await expect(moves.drain.mutate({ datastore: "local", to: "local" })).rejects.toThrow(/^to: /);
});

it("refuses too large a gap in revisions with an estimate and a way forward, before any pause", async () => {
  await Promise.all(Array.from({ length: 12 }, () => etcdctl(local, "put", "elsewhere", "")));
  const effects = [];
  afterEffect = (effect) => void effects.push(effect);
  const { transfer, datastore } = await move("one", { to: "east", maxRevisionGap: 3 }, "failed");
  expect(transfer.message).toMatch(
    /east is \d+ revisions behind, which takes about \d+s .*limit is 3\. .*--max-revision-gap.*--bump-revision \d+/,
  );
  expect(effects).not.toContain("freeze the placement");
  expect(datastore.name).toBe("local");
  await untilOnly(east, []);
});

it("rolls back when the copy differs from the source", async () => {
  const prefix = await prefixOf(platform, "one");
  afterEffect = async (effect) => {
    if (effect !== "copy a page") return;
    const [copy] = await platform.sql(`SELECT prefix FROM "Placement" WHERE NOT active`);
    await etcdctl(east, "put", `${copy.prefix}stale`, "left over");
  };
  const { transfer, datastore } = await move("one", { to: "east" }, "failed");
  expect(transfer.message).toMatch(/differs from what was written/);
  expect(datastore).toEqual({ name: "local", prefix });
  expect(await rightsOf(local, prefix)).toEqual(["read and write"]);
  await untilOnly(east, []);
});

it("drains a store two clusters at a time, keeps leases, and leaves nothing on it", async () => {
  const lease = (await etcdctl(local, "lease", "grant", "3000"))[0].split(" ")[1];
  await etcdctl(local, "put", `${await prefixOf(platform, "one")}event`, "happened", `--lease=${lease}`);
  const lastSeen = await revisionOf(local);
  let mostAtOnce = 0;
  afterEffect = async () => {
    const active = await platform.sql(`SELECT FROM "Transfer" WHERE "finishedAt" IS NULL AND phase <> 'queued'`);
    mostAtOnce = Math.max(mostAtOnce, active.length);
  };
  expect(await moves.drain.mutate({ datastore: "local" })).toMatchObject({ moves: [{}, {}, {}], skipped: [] });
  for (const name of names) {
    const { datastore, phase } = await untilEnded(platform, name);
    expect([datastore.name, phase]).toEqual(["east", "Sleeping"]);
    const { name: own, event } = await storedUnder(east, datastore.prefix);
    expect(own.value).toBe(name);
    expect(own.revision).toBeGreaterThan(lastSeen);
    expect(event?.leased).toBe(name === "one" ? true : undefined);
  }
  expect(mostAtOnce).toBeLessThanOrEqual(2);
  await untilOnly(local, []);
  await untilOnly(east, await prefixes());
  await untilReaped(platform);
  expect(await platform.api.admin.datastores.get.query({ datastore: "local" })).toMatchObject({
    state: "cordoned",
    tenants: 0,
  });
});

it("restores a cluster whose store is lost onto another, past every revision that the lost one served", async () => {
  const { datastores } = platform.api.admin;
  await datastores.uncordon.mutate({ datastore: "local" });
  const { id } = await backUp(platform, "two");
  await Promise.all(Array.from({ length: 12 }, () => etcdctl(east, "put", "elsewhere", "")));
  const lastSeen = await revisionOf(east);
  await east.stop();
  await untilHealth(platform, "east", "Refused");
  await datastores.remove.mutate({ datastore: "east", lost: true });
  await expect(moves.start.mutate({ cluster: `${org}/two` })).rejects.toThrow(/is lost.*Restore the cluster/);
  const reasons = async () => (await statusOf(platform, "two")).conditions.map(({ reason }) => reason);
  await eventually(async () => expect(await reasons()).toContain("DatastoreLost"));

  const { datastore } = await restore(platform, "two", id);
  expect(datastore.name).toBe("local");
  expect(await valuesUnder(local, datastore.prefix)).toEqual({ name: "two" });
  expect((await storedUnder(local, datastore.prefix)).name.revision).toBeGreaterThan(lastSeen);
  await eventually(async () => expect(await reasons()).not.toContain("DatastoreLost"));
  const { items } = await platform.api.admin.orphans.list.query({});
  expect(items.map(({ clusterName, kind }) => `${clusterName} ${kind}`).sort()).toEqual([
    "two prefix",
    "two role",
    "two user",
  ]);
});
