import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import {
  backupLimitOf,
  dailyBackupTime,
  diskReserveFor,
  droppedByQuota,
  droppedByRetention,
  newId,
  nextBackupTime,
  nextDailyBackupTime,
  parseClusterSpec,
  restoreVersionFault,
  revisionCeiling,
} from "../src/index.ts";

const backupsOf = (backups) => parseClusterSpec({ backups }).spec.backups;

describe("spec.backups", () => {
  it("backs up daily and before upgrades by default", () => {
    expect(backupsOf(undefined)).toEqual({ daily: true, schedule: null, keep: 7, beforeUpgrade: true });
  });

  it("stores a schedule in one spelling", () => {
    expect(backupsOf({ schedule: " 30  2 * * sat " }).schedule).toBe("30 2 * * SAT");
  });

  it.each(["* * * * *", "*/5 * * * *", "0,30 * * * *", "0-59 2 * * *", "daily", "61 * * * *"])(
    "refuses the schedule %s by its field",
    (schedule) => expect(() => backupsOf({ schedule })).toThrow(/^spec.backups.schedule: /),
  );

  it("follows the cluster's time zone", () => {
    const next = nextBackupTime("30 2 * * *", "Asia/Tokyo", new Date("2026-01-01T00:00:00Z"));
    expect(next.toISOString()).toBe("2026-01-01T17:30:00.000Z");
  });
});

it("restores a backup on its own minor and the next only", () => {
  const faults = ["1.31.4", "1.32.3", "1.33.4", "1.34.3"].map((running) => restoreVersionFault("1.32.3", running));
  expect(faults).toEqual([expect.stringContaining("newer"), undefined, undefined, expect.stringContaining("older")]);
});

it("keeps a store's ceiling well above its revision, and never lowers it", async () => {
  const property = fc.property(fc.nat(), fc.nat(), (before, revision) => {
    expect(revisionCeiling(before, revision)).toBeGreaterThanOrEqual(Math.max(before, revision + 5000));
  });
  await fc.assert(property, { seed: 1 });
});

it("drops only what newer complete backups of its kind push out, and old failures", () => {
  const many = (count, kind, state) => Array.from({ length: count }, (_, at) => ({ kind, state, id: `${kind} ${at}` }));
  const backups = [
    ...many(1, "scheduled", "running"),
    ...many(6, "manual", "failed"),
    ...["scheduled", "upgrade", "manual"].flatMap((kind) => many(4, kind, "completed")),
  ];
  expect(droppedByRetention(backups, 2).map(({ id, state }) => `${id} ${state}`)).toEqual([
    "scheduled 2 completed",
    "scheduled 3 completed",
    "upgrade 3 completed",
    "manual 5 failed",
  ]);
});

it("keeps what the first of many restores replaced, beside the newest four, and one backup of a deletion", () => {
  const several = (kind) => Array.from({ length: 7 }, (_, age) => ({ id: `${kind} ${age}`, kind, state: "completed" }));
  expect(droppedByRetention(several("restore"), 1).map(({ id }) => id)).toEqual(["restore 4", "restore 5"]);
  expect(droppedByRetention(several("restore").slice(0, 5), 1)).toEqual([]);
  expect(droppedByRetention(several("deletion"), 7)).toEqual(several("deletion").slice(1));
});

it("spreads daily backups over the day, each cluster at a time of its own and at least an hour away", () => {
  const ids = Array.from({ length: 2400 }, () => newId("c"));
  expect(new Set(ids.map((id) => dailyBackupTime(id).hour)).size).toBe(24);
  const now = new Date("2040-03-01T12:00:00Z");
  for (const id of ids.slice(0, 50)) {
    const first = nextDailyBackupTime(id, now);
    expect((first - now) / 3_600_000).toSatisfy((hours) => hours >= 1 && hours <= 25);
    expect(nextDailyBackupTime(id, first) - first).toBe(86_400_000);
  }
});

it("takes the backup quota from the plan, from its storage, or else from the setting", () => {
  const plans = [{ backupBytes: 0, storageBytes: 8 }, { storageBytes: 8 }, { storageBytes: null }, undefined];
  expect(plans.map((plan) => backupLimitOf(plan, 500))).toEqual([0, 80, 500, 500]);
});

it("drops no more scheduled backups than the quota needs, oldest first, and never the newest three", () => {
  const backups = [6, 5, 4, 3, 2, 1].map((day) => ({ day, fileBytes: 10 }));
  const days = (bytes) => droppedByQuota(backups, { bytes, limitBytes: 100 }).map(({ day }) => day);
  expect([100, 110, 111, 900].map(days)).toEqual([[], [1], [1, 2], [1, 2, 3]]);
});

it("leaves a tenth of a disk free, up to 4 GiB, and lets a deletion's backup use half of that", () => {
  const reserves = [1000, 2 ** 40].flatMap((disk) =>
    ["scheduled", "deletion"].map((kind) => diskReserveFor(kind, disk)),
  );
  expect(reserves).toEqual([100, 50, 2 ** 32, 2 ** 31]);
});
