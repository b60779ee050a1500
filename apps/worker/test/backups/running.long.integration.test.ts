import { setTimeout as sleep } from "node:timers/promises";
import { eventually, startValkey } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { spawnWorker, statusOf } from "../support.ts";
import { expectNothingLostBy, expectUnliftablePause, fillNamespace, name, send, startShop } from "./shop.ts";
import { backUp, prefixOf, restore, untilEnded } from "./support.ts";

let shop, platform, valkey;
/** While it is set, no API server starts on any other prefix. */
let onlyPrefix;

function breakOtherPrefixes(rendering) {
  const broken = (process) => {
    if (!onlyPrefix || !process.primer || process.args.join().includes(onlyPrefix.replaceAll("/", ""))) return process;
    return { ...process, primer: { ...process.primer, args: [...process.primer.args, "--no-such-flag"] } };
  };
  return { ...rendering, processes: rendering.processes.map(broken) };
}

/** Lets a new worker run up to the effect, where it is killed, and gives the phase that it left. */
async function killAfter(effect) {
  const worker = spawnWorker(platform, { dieAfter: `^${effect}$` });
  const death = await Promise.race([worker.died, sleep(180_000, undefined, { ref: false })]);
  const { transfer } = await statusOf(platform, name);
  expect(death, JSON.stringify(transfer)).toBe(effect);
  // Spares the wait for the dead worker's lease and its job to run out.
  await platform.core.store.leases.seize(shop.id, "the test", 0);
  await platform.core.store.schedule.requeue(shop.id);
  await valkey.flush();
  return transfer.phase;
}

beforeAll(async () => {
  valkey = await startValkey();
  shop = await startShop({
    settings: { AIRFIELD_VALKEY_URL: valkey.url },
    wrapRuntime: (runtime) => ({
      ...runtime,
      apply: (rendering, epoch) => runtime.apply(breakOtherPrefixes(rendering), epoch),
    }),
  });
  ({ platform } = shop);
});
afterAll(async () => {
  await shop?.close();
  await valkey?.close();
});

it("leaves a cluster as it was when its API server does not start on a restored backup", async () => {
  const space = await fillNamespace(shop.client, "unharmed");
  const backup = await backUp(platform, name);
  await space.addConfigMap("later");
  onlyPrefix = await prefixOf(platform, name);
  onTestFinished(() => {
    onlyPrefix = undefined;
  });
  const before = await space.objects();
  const { transfer, datastore } = await restore(platform, name, backup.id, "failed");
  expect(transfer.message).toMatch(/did not start on the copy.*--no-such-flag.*data is as it was/s);
  expect(datastore.prefix).toBe(onlyPrefix);
  await platform.ready(name);
  await eventually(async () => expect(await space.objects()).toEqual(expect.arrayContaining(before)));
  await space.addConfigMap("writable");
  await shop.untilNothingIsLeftOver();
});

it("loses no acknowledged write and revives nothing in a move there and back, with the worker killed in each phase", {
  timeout: 600_000,
}, async () => {
  await platform.ready(name);
  const space = await fillNamespace(shop.client, "moved");
  async function move(deaths) {
    const to = await shop.otherStoreName();
    await platform.stopWorkers();
    await platform.api.admin.moves.start.mutate({ cluster: shop.id, to });
    for (const [effect, phase] of deaths) {
      expect(await killAfter(effect)).toBe(phase);
      if (effect === "freeze the placement") await expectUnliftablePause(shop, space);
    }
    platform.startWorker();
    expect((await untilEnded(platform, name)).datastore.name).toBe(to);
    await platform.ready(name);
  }
  const there = () =>
    move([
      ["advance the revision", "advancing"],
      ["freeze the placement", "copying"],
      ["copy a page", "copying"],
      ["stop the control plane", "switching"],
      ["switch the placement", "starting"],
    ]);
  async function back() {
    await send(shop.client, "DELETE", `${space.configMaps}/kept`);
    await move([
      ["take the move's turn", "advancing"],
      ["create the target's user", "copying"],
      ["enter the phase switching", "switching"],
      ["apply the rendering", "starting"],
      ["finish the transfer", "succeeded"],
    ]);
  }
  await expectNothingLostBy(shop, space, [there, back]);
  expect(await space.namesOfConfigMaps()).not.toContain("kept");
});
