import { randomBytes } from "node:crypto";
import { mebibyte } from "@airfield/domain";
import { simulate } from "@airfield/testkit/simulation";
import { expect, it } from "vitest";
import { createTenant } from "../datastores/simulated.ts";
import { org } from "../support.ts";
import { backUp, expectRemovals } from "./simulated.ts";

const ref = { org, name: "shop" };

/** Long enough for a daily backup to fall due, whatever its time of day. */
async function passDay(sim) {
  await sim.advance("16s");
  await sim.advance("26h");
}

async function scheduledOf(sim, cluster) {
  const { items } = await sim.api.backups.list.query({ org, cluster });
  return items.filter(({ kind, state }) => kind === "scheduled" && state === "completed").map(({ id }) => id);
}

it("backs up a cluster daily unless it declines, and once while it sleeps", async () => {
  const sim = await simulate();
  const { clusters, backups } = sim.api;
  await createTenant(sim, "shop");
  await createTenant(sim, "declined", { spec: { backups: { daily: false } } });
  async function countAfterDays(days) {
    for (let day = 0; day < days; day++) await passDay(sim);
    return (await scheduledOf(sim, "shop")).length;
  }
  expect(await countAfterDays(2)).toBe(2);
  expect(await scheduledOf(sim, "declined")).toEqual([]);

  await clusters.sleep.mutate(ref);
  await sim.settle();
  expect(await countAfterDays(2)).toBe(3);
  expect(await sim.sql(`SELECT "nextAt" FROM "BackupSchedule"`)).toEqual([{ nextAt: null }]);
  await backups.delete.mutate({ org, id: (await scheduledOf(sim, "shop"))[0] });
  expect(await countAfterDays(2)).toBe(3);
  await clusters.wake.mutate(ref);
  await sim.ready("shop");
  expect(await countAfterDays(1)).toBe(4);
});

it("refuses backups on demand at the quota, where daily ones replace the oldest and an upgrade's is taken", async () => {
  const sim = await simulate({ settings: { AIRFIELD_BACKUP_QUOTA: "1MiB" } });
  const { admin, backups, clusters } = sim.api;
  const data = { noise: randomBytes(0.6 * mebibyte).toString("base64") };
  const { id } = await createTenant(sim, "shop", { data, spec: { version: "1.33" } });
  const manual = [await backUp(sim, "shop"), await backUp(sim, "shop")];
  const used = { bytes: manual[0].fileBytes + manual[1].fileBytes, limitBytes: mebibyte };
  await expect(backups.create.mutate(ref)).rejects.toThrow(/^The organisation's backups have used up their quota/);
  await clusters.update.mutate({ ...ref, spec: { version: "1.34" } });
  expect((await sim.ready("shop")).status.version).toBe("1.34.3");
  expect(await backups.quota.query({ org })).toEqual(used);
  expect((await sim.cli("backup quota")).stdout).toMatch(/^Backups take 1\.\d MiB of 1(\.0)? MiB/);

  const taken = [];
  while (taken.length < 4) {
    await passDay(sim);
    taken.unshift((await scheduledOf(sim, "shop"))[0]);
  }
  expect(await scheduledOf(sim, "shop")).toEqual(taken.slice(0, 3));
  await expectRemovals(sim, id, [[taken[3], "quota"]]);

  await admin.plans.create.mutate({ name: "roomy", limits: { backupBytes: 50 * mebibyte } });
  await admin.orgs.setPlan.mutate({ org, plan: "roomy" });
  const large = await backUp(sim, "shop");

  // A member may make these, and may not shorten the cluster's history.
  const inflate = `UPDATE "Backup" SET "fileBytes" = 2e9 WHERE`;
  await sim.sql(`${inflate} id = $1`, [large.id]);
  await passDay(sim);
  expect(await scheduledOf(sim, "shop")).toHaveLength(4);

  await clusters.delete.mutate(ref);
  await sim.settle();
  await sim.sql(`${inflate} kind = 'deletion'`);
  await expect(clusters.create.mutate(ref)).rejects.toThrow(/^The final backups of deleted clusters take 1\.\d+ GiB/);
  const [final] = (await backups.list.query({ org, kind: "deletion" })).items;
  await backups.delete.mutate({ org, id: final.id });
  await clusters.create.mutate(ref);
});
