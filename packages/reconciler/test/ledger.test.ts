import { expect, it } from "vitest";
import { Ledger, longestHistoryMs } from "../src/controllers/storage/ledger.ts";

const prefix = "/a/";

function newLedger(): Ledger {
  const ledger = new Ledger(10);
  ledger.follow(prefix, { bytes: 1000, historyBytes: 0 }, 0);
  return ledger;
}

it("adds what is written during a measurement to its result", async () => {
  const ledger = newLedger();
  await ledger.correct(prefix, async (revision) => {
    ledger.count([{ prefix, added: 70, replaced: 20 }], revision + 1, 0);
    return 400;
  });
  expect(ledger.read(prefix)).toEqual({ bytes: 450, historyBytes: 20 });
  expect(ledger.unmeasured()).toEqual([]);
  ledger.count([{ prefix, added: 0, replaced: undefined }], 12, 0);
  expect(ledger.unmeasured()).toEqual([prefix]);
});

it("keeps replaced versions until they are compacted, or for an hour in a store that never compacts", async () => {
  const ledger = newLedger();
  ledger.count(
    [
      { prefix, added: 5, replaced: 5 },
      { prefix: "/b/", added: 9, replaced: 9 },
    ],
    11,
    0,
  );
  ledger.count([{ prefix, added: 0, replaced: 300 }], 12, 60_000);
  await ledger.forgetCompacted(async (revision) => revision <= 11, 70_000);
  expect(ledger.read(prefix)).toEqual({ bytes: 700, historyBytes: 300 });
  await ledger.forgetCompacted(async () => false, 60_000 + longestHistoryMs);
  expect(ledger.read(prefix).historyBytes).toBe(0);
});

it("takes over another worker's history once, however often the cluster sleeps and wakes", () => {
  const ledger = new Ledger(10);
  for (let wakes = 0; wakes < 3; wakes++) {
    ledger.keepOnly(new Set());
    ledger.follow(prefix, { bytes: 1, historyBytes: 500 }, 0);
  }
  expect(ledger.read(prefix).historyBytes).toBe(500);
});
