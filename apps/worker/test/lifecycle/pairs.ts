import { admit, operations } from "@airfield/domain";
import { startSimulation } from "@airfield/testkit/simulation";
import { expect, it } from "vitest";
import { older, org, ref, scripts } from "./scripts.ts";
import { expectTrueStatus } from "./truth.ts";

export const pairs = operations.flatMap((first) => operations.map((second) => [first, second]));

async function read({ sim }) {
  return sim.api.clusters.get
    .query(ref)
    .catch((error) => (error.data?.httpStatus === 404 ? undefined : Promise.reject(error)));
}

/** What a user can tell apart. */
async function stageOf({ sim, id }, cluster) {
  if (cluster === undefined) return "gone";
  const { phase, upgrade, rotation, transfer, sleep, steps } = cluster.status;
  const window = await sim.core.store.recoveryWindows.active(id);
  const [backup] = await sim.core.store.backups.list({ clusterId: id }, 1);
  const running = steps.filter(({ state }) => state === "running").map(({ name }) => name);
  const parts = [phase, upgrade?.stage, rotation?.stage, transfer?.phase, sleep.state, window?.state, backup?.state];
  return [...parts, ...running].filter(Boolean).join(" ");
}

/** Takes one step, and checks the status once the workers have seen what the runtime did. */
async function step(world) {
  const { sim } = world;
  const taken = await sim.step();
  if (taken?.kind === "job" || taken === undefined) {
    world.cluster = await read(world);
    if (world.cluster && !sim.queues.waiting.some(({ queue }) => queue === "provision")) {
      expectTrueStatus(sim, world.cluster, world.status);
      world.status = world.cluster.status;
    }
  }
  return taken;
}

async function settle(world) {
  while (await step(world));
}

/** A second retired CA waits for the pause between two replacements of the API servers. */
async function sitOutCutPause(world) {
  const waiting = `SELECT FROM "Revocation" WHERE "cutAt" IS NULL AND "inForceAt" IS NULL`;
  if ((await world.sim.sql(waiting)).length === 0) return;
  expect(world.cluster.status.steps).toContainEqual(
    expect.objectContaining({ message: expect.stringContaining("were just replaced") }),
  );
  world.sim.clock.moveBy(20_000);
  await settle(world);
}

/** The API must refuse exactly what the table does, and say why. */
async function start(world, name) {
  const { store } = world.sim.core;
  const row = await store.clusters.find(world.id);
  const life = row && (await store.clusters.lifeOf(row));
  const turn = world.accepted.length + 1;
  try {
    world.accepted.push({ name, turn, life, answer: await scripts[name].start(world, turn) });
    if (life) expect(admit(life, name).verdict).not.toBe("refuse");
  } catch (error) {
    if (error.data === undefined) throw error;
    if (life === undefined) return expect(error.data.httpStatus).toBe(404);
    const ruled = admit(life, name);
    // Past the table, only a request's own content or a window that is still closing is refused.
    if (ruled.verdict === "refuse" && error.data.httpStatus === 409)
      expect(error.message).toContain(ruled.message.split(". ")[0]);
    else expect(error.message).toMatch(/cannot be downgraded|window is still closing|Cluster shop is being deleted/);
  }
}

/** Says whether the first operation was still under way at that stage. */
async function reachStage(world, first, wanted) {
  let ended = false;
  let last = await stageOf(world, await read(world));
  for (let stage = 0; stage < wanted; ) {
    if (!(await step(world))) {
      if (ended || !scripts[first].end) return false;
      await scripts[first].end(world);
      world.ended = ended = true;
      world.cluster = await read(world);
    }
    const now = await stageOf(world, world.cluster);
    if (now !== last) stage += 1;
    last = now;
  }
  world.stage = last;
  return true;
}

async function expectConverged(world, first) {
  const { sim, id, accepted } = world;
  const standing = accepted
    .filter(({ name, turn }) => !(world.ended && turn === 1 && name === first))
    .map(({ name }) => name);
  if (standing.includes("delete")) {
    expect([world.cluster, await sim.runtime.list(), await sim.sql(`SELECT FROM "Placement"`)]).toEqual([
      undefined,
      [],
      [],
    ]);
    const left = await sim.core.store.backups.list({ clusterId: id });
    expect(left.filter(({ state }) => state !== "completed")).toEqual([]);
    expect(left.filter(({ kind }) => kind === "deletion")).toHaveLength(1);
    return;
  }
  const asleep = standing.findLast((name) => name === "sleep" || name === "wake") === "sleep";
  expect(world.cluster.status.phase).toBe(standing.includes("suspend") ? "Suspended" : asleep ? "Sleeping" : "Ready");

  if (standing.includes("suspend")) await scripts.suspend.end(world);
  if (standing.includes("recover")) await scripts.recover.end(world);
  await sim.api.clusters.wake.mutate(ref);
  await settle(world);
  const { cluster } = world;
  expect(cluster.status).toMatchObject({ phase: "Ready", rotation: null, upgrade: null });
  for (const operation of accepted) await scripts[operation.name].check?.(world, cluster, operation);
  expect((await sim.data(id).read()).order).toBe(world.order);
  expect(await sim.sql(`SELECT FROM "Placement" WHERE NOT active OR "frozenAt" IS NOT NULL`)).toEqual([]);
}

/** Starts `second` at that stage of `first`. Says whether `first` has such a stage; if not, `second` came after it. */
export async function runPair(first, second, stage) {
  const logged = [];
  const settings = { AIRFIELD_LOG_LEVEL: "warn", AIRFIELD_ROTATION_PAUSE: "1s" };
  const sim = await startSimulation({ settings, logTo: { write: (line) => logged.push(line) } });
  const world = { sim, accepted: [], order: "first" };
  try {
    world.id = (await sim.api.clusters.create.mutate({ ...ref, spec: { version: older } })).id;
    world.status = (await sim.ready(ref.name, org)).status;
    await sim.data(world.id).put({ order: world.order });
    for (const name of new Set([first, second])) await scripts[name].prepare?.(world);
    await scripts[first].before?.(world);
    await settle(world);

    await start(world, first);
    expect(world.accepted).toHaveLength(1);
    world.cluster = await read(world);
    const reached = await reachStage(world, first, stage);
    await start(world, second);
    await settle(world);
    await sitOutCutPause(world);
    await expectConverged(world, first);
    // A deletion cuts short whatever it meets, and that is logged.
    if (![first, second].includes("delete")) expect(logged).toEqual([]);
    return reached && world.stage !== "gone";
  } catch (error) {
    error.message = `${second} at stage ${stage} of ${first} (${world.stage ?? "over"}): ${error.message}`;
    throw error;
  } finally {
    await sim.close();
  }
}

/** Half of all pairs, so that two files can run side by side. */
export function testHalfOfPairs(half) {
  it.each(pairs.filter((_, index) => index % 2 === half))(
    "%s converges or refuses clearly, with %s arriving at each of its stages",
    async (first, second) => {
      let stages = 0;
      while (await runPair(first, second, stages)) stages += 1;
      expect(stages).toBeGreaterThan(1);
    },
  );
}
