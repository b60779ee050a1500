import * as fc from "fast-check";
import { expect, it } from "vitest";
import { isStoragePaused, judgeStorage, mebibyte, storageLimitsOf, unrestricted } from "../src/index.ts";

const limitsFor = (planBytes = null, storeQuotaBytes = 8192 * mebibyte) =>
  storageLimitsOf({ settingBytes: 100 * mebibyte, planBytes, storeQuotaBytes });

/** Each look is [bytes, history, others] in MiB, a minute after the one before. */
function verdicts(looks: number[][], limits = limitsFor(), apartMs = 60_000): string[] {
  let verdict = unrestricted;
  return looks.map((look, index) => {
    const [bytes, historyBytes = 0, othersBytes = 0] = look.map((size) => size * mebibyte);
    verdict = judgeStorage({ bytes, historyBytes, othersBytes }, limits, verdict, new Date(index * apartMs));
    return [verdict.state, verdict.cause].filter(Boolean).join(" ");
  });
}

it("warns at 80%, refuses at the limit, and leaves each state only a little below it", () => {
  expect(verdicts([[79], [80], [99], [100], [96], [94], [76], [74]])).toEqual([
    "ok",
    ...["warning cluster", "warning cluster", "full cluster", "full cluster", "warning cluster", "warning cluster"],
    "ok",
  ]);
});

it("counts replaced versions and the organisation's other clusters", () => {
  expect(
    verdicts([
      [1, 200],
      [1, 0],
    ]),
  ).toEqual(["full history", "ok"]);
  expect(
    verdicts(
      [
        [1, 0, 49],
        [1, 0, 10],
      ],
      limitsFor(50 * mebibyte),
    ),
  ).toEqual(["full plan", "ok"]);
  expect(verdicts([[1]], limitsFor(0))).toEqual(["full plan"]);
});

it("lifts the refusal after a delete, although the deleted versions are still there", () => {
  expect(verdicts([[120], [1, 119]])).toEqual(["full cluster", "ok"]);
});

it("blocks a full cluster that keeps growing, and gives it no fresh grace afterwards", () => {
  const states = verdicts([[100], [100, 25], [100, 26], [100, 13], [100, 12], [100, 26]]);
  expect(states.map((state) => state.split(" ")[0])).toEqual(["full", "full", "blocked", "blocked", "full", "blocked"]);
});

it("does not block for the writes that were under way at the refusal", () => {
  expect(verdicts([[100], [180], [180]], limitsFor(), 6000).at(-1)).toBe("full cluster");
});

it("locks a cluster that no rule stops, and never lets it past its grace by more than the writes under way", async () => {
  const limits = limitsFor(8 * mebibyte);
  const step = fc.record({ written: fc.nat(2 * mebibyte), ms: fc.integer({ min: 200, max: 3000 }) });
  const property = fc.property(fc.array(step, { minLength: 200, maxLength: 200 }), (steps) => {
    let [verdict, bytes, time] = [unrestricted, 0, 0];
    for (const { written, ms } of steps) {
      if (verdict.state !== "locked" && !isStoragePaused(verdict, new Date(time))) bytes += written;
      time += ms;
      verdict = judgeStorage({ bytes, historyBytes: 0, othersBytes: 0 }, limits, verdict, new Date(time));
    }
    expect(bytes).toBeLessThanOrEqual(limits.planBytes + 1.25 * limits.graceBytes + 4 * 2 * mebibyte);
  });
  await fc.assert(property, { seed: 1 });
});

it("stays locked until there is room, and pauses ever longer for what still gets through", () => {
  let verdict = unrestricted;
  const looks = [[100], [113], [126], [133], [133, 7], [133, 14], [100], [90]].map(([bytes, history = 0], hour) => {
    const [use, now] = [{ bytes: bytes * mebibyte, historyBytes: history * mebibyte }, new Date(hour * 3_600_000)];
    verdict = judgeStorage({ ...use, othersBytes: 0 }, limitsFor(), verdict, now);
    return `${verdict.state} ${((verdict.pausedUntil ?? now) - now) / 1000}`;
  });
  expect(looks).toEqual([
    "full 0",
    "full 5",
    "blocked 5",
    "locked 5",
    "locked 60",
    "locked 120",
    "locked 0",
    "warning 0",
  ]);
});

it("never pauses for more than a few minutes, since a pause also refuses deletes", () => {
  const locked = { ...unrestricted, state: "locked", refusedSince: new Date(0), pauseAtBytes: 1, pauses: 40 };
  const use = { bytes: 200 * mebibyte, historyBytes: 0, othersBytes: 0 };
  expect(judgeStorage(use, limitsFor(), locked, new Date(0)).pausedUntil).toEqual(new Date(240_000));
});

it("gives no further grace for history that was compacted", () => {
  expect(verdicts([[100, 150], [100], [126]]).at(-1)).toBe("blocked cluster");
});

it.each([64, 512, 2048, 8192])("keeps one cluster to less than half of a store of %i MiB", (quota) => {
  const given = { settingBytes: 2 ** 40, planBytes: null, storeQuotaBytes: quota * mebibyte };
  const { clusterBytes, historyBytes, graceBytes } = storageLimitsOf(given);
  expect(clusterBytes + historyBytes + graceBytes).toBeLessThan(given.storeQuotaBytes / 2);
});
