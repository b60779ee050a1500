import { writeFileSync } from "node:fs";
import { homePath } from "@airfield/local";
import { addPerson } from "@airfield/testkit/identity";
import { simulate } from "@airfield/testkit/simulation";
import { describe, expect, it, vi } from "vitest";
import { addDatastore, createTenant, expectGone, expectHealth, remove } from "../datastores/simulated.ts";
import { etcdctl, eventsOf, orphan } from "../datastores/support.ts";
import { org, statusOf } from "../support.ts";
import { after, backUp, expectBackup, expectEnded, restore } from "./simulated.ts";
import { storedUnder } from "./support.ts";

const name = "shop";
const ref = { org, name };

async function backupsOf(sim, { id }, kind) {
  const { items } = await sim.api.backups.list.query({ org });
  return items.filter((backup) => backup.clusterId === id && backup.kind === kind);
}

async function messagesOf(sim, cluster, wanted) {
  return (await eventsOf(sim, cluster)).flatMap(({ type, data }) => (type === wanted ? data.message : []));
}

/** Where the cluster's data is now, whether or not an API server runs on it. */
async function put(sim, { id }, key, etcd = sim.etcd) {
  await etcdctl(etcd, "put", `${(await sim.core.store.placements.activeFor(id)).prefix}${key}`, "written");
}

async function keysOf(sim, { id }) {
  return Object.keys(await storedUnder(sim.etcd, (await sim.core.store.placements.activeFor(id)).prefix));
}

/** Returns what mends it. */
function breakBackups(sim) {
  const { services } = sim.workers()[0];
  const { backupFolder } = services;
  const blocker = `${homePath(sim.home, "backups")}.blocked`;
  writeFileSync(blocker, "");
  services.backupFolder = `${blocker}/below`;
  return () => Object.assign(services, { backupFolder });
}

describe("a deletion", () => {
  it("finishes an accepted backup, takes a last one once stopped, and the cluster comes back whole", async () => {
    const sim = await simulate();
    const { api } = sim;
    const endpoint = { hostname: "shop.example.test", extraSans: ["also.example.test"] };
    const shop = await createTenant(sim, name, { spec: { endpoint, timeZone: "Asia/Tokyo" } });
    await api.clusters.update.mutate({ ...ref, labels: { tier: "gold" } });
    await api.clusters.sleep.mutate(ref);
    await sim.settle();
    const { spec } = await api.clusters.update.mutate({ ...ref, spec: { extraArgs: { apiServer: ["--v=3"] } } });
    const accepted = await api.backups.create.mutate(ref);
    after(sim, "stopControlPlane", () => put(sim, shop, "last"));
    await remove(sim, name);
    await expectGone(sim, shop);
    await expectBackup(sim, accepted.id);
    expect(await messagesOf(sim, shop, "backup.completed")).toHaveLength(2);
    const [final] = await backupsOf(sim, shop, "deletion");
    expect((await eventsOf(sim, shop)).at(-1)).toMatchObject({ type: "cluster.deleted", data: { backupId: final.id } });

    const back = await api.backups.restoreAsNew.mutate({ org, id: final.id, name });
    await expectEnded(sim, name);
    expect(back).toMatchObject({ labels: { tier: "gold" }, spec: { ...spec, region: "local" } });
    expect(await keysOf(sim, back)).toEqual(expect.arrayContaining(["data", "last"]));
    const twin = await api.backups.restoreAsNew.mutate({ org, id: final.id, name: "twin" });
    expect(twin.spec.endpoint.hostname).toBeNull();
  });

  it("goes without a backup, and says why, when an admin declines it, there is no data or all is going", async () => {
    const sim = await simulate();
    const { api } = sim;
    const shop = await createTenant(sim, name);
    const member = await addPerson(sim, { org, role: "member" });
    await expect(member.api.clusters.delete.mutate({ ...ref, backup: false })).rejects.toThrow(/^backup: .*admin/);
    await api.clusters.delete.mutate({ ...ref, backup: false });
    const unused = await api.clusters.create.mutate({ org, name: "unused", asleep: true });
    await sim.settle();
    await remove(sim, "unused");
    await api.orgs.create.mutate({ name: "other" });
    const theirs = await createTenant(sim, "theirs", { org: "other" });
    await api.orgs.delete.mutate({ org: "other" });
    await sim.advance("1s");
    for (const cluster of [shop, unused, theirs]) await expectGone(sim, cluster);
    expect(await sim.sql(`SELECT FROM "Backup" WHERE kind = 'deletion'`)).toEqual([]);
    expect(await messagesOf(sim, shop, "backup.skipped")).toEqual([expect.stringMatching(/declined it/)]);
    expect(await messagesOf(sim, unused, "backup.skipped")).toEqual([expect.stringMatching(/never held data/)]);
  });

  it("keeps the data while its backup fails, and gives up after an hour", async () => {
    const sim = await simulate();
    const shop = await createTenant(sim, name);
    breakBackups(sim);
    await remove(sim, name);
    await sim.advance("1m", { every: "20s" });
    await sim.advance("58m");
    expect((await sim.api.admin.deletions.get.query({ id: shop.id })).step).toBe("Back up the data");
    expect(await sim.runtime.list()).toEqual([]);
    expect(await keysOf(sim, shop)).toContain("data");
    await sim.advance("3m", { every: "30s" });
    await expectGone(sim, shop);
    expect(await messagesOf(sim, shop, "backup.skipped")).toEqual([expect.stringMatching(/for an hour.*ENOTDIR/)]);
  });

  it("has a backup for when it is forced because the control plane cannot be stopped", async () => {
    const sim = await simulate();
    const shop = await createTenant(sim, name);
    vi.spyOn(sim.runtime, "remove").mockRejectedValue(new Error("The disk is read-only."));
    await remove(sim, name);
    await orphan(sim, shop);
    expect(await backupsOf(sim, shop, "deletion")).toMatchObject([{ state: "completed" }]);
  });
});

describe("a restore in place", () => {
  it("can be undone, keeps the first and the newest of its backups for a week, and stops if it gets none", async () => {
    const sim = await simulate();
    const shop = await createTenant(sim, name);
    const { id } = await backUp(sim, name);
    await sim.api.backups.restore.mutate({ ...ref, backupId: id });
    after(sim, "note the freeze", () => put(sim, shop, "last"));
    const { undoBackupId } = (await expectEnded(sim, name)).transfer;
    expect(await keysOf(sim, shop)).not.toContain("last");
    await sim.advance("1s");
    await restore(sim, name, undoBackupId);
    expect(await keysOf(sim, shop)).toContain("last");

    await sim.api.clusters.sleep.mutate(ref);
    for (let turn = 0; turn < 4; turn++) await sim.advance("1s").then(() => restore(sim, name, id));
    const kept = await backupsOf(sim, shop, "restore");
    expect([kept.length, kept.at(-1).id]).toEqual([5, undoBackupId]);

    const mend = breakBackups(sim);
    mend();
    after(sim, "note the freeze", () => void breakBackups(sim));
    await put(sim, shop, "newest");
    await sim.api.backups.restore.mutate({ ...ref, backupId: id });
    await sim.advance("1m", { every: "20s" });
    expect((await expectEnded(sim, name, "failed")).transfer.message).toMatch(/could not be backed up.*--no-backup/);
    expect(await keysOf(sim, shop)).toContain("newest");
    mend();
    await sim.api.backups.restore.mutate({ ...ref, backupId: id, backup: false });
    expect((await expectEnded(sim, name)).transfer.undoBackupId).toBeNull();

    await sim.advance("169h");
    expect((await backupsOf(sim, shop, "restore")).filter(({ state }) => state === "completed")).toEqual([]);
  });

  it("keeps a sleeping cluster's data until the new has served, and lets it sleep on", async () => {
    const sim = await simulate();
    const shop = await createTenant(sim, name);
    const { id } = await backUp(sim, name);
    await sim.data(shop.id).put({ newest: "write" });
    await sim.api.clusters.sleep.mutate(ref);
    await sim.settle();
    let broken = true;
    const isOnCopy = ({ component, args }) => broken && component === "apiServer" && !args.join().includes(shop.user);
    sim.runtime.failStarts(isOnCopy, "Error: it cannot read the data");
    await sim.api.backups.restore.mutate({ ...ref, backupId: id });
    await sim.advance("1m", { every: "10s" });
    expect(await expectEnded(sim, name, "failed")).toMatchObject({ phase: "Sleeping" });
    expect(await storedUnder(sim.etcd, shop.prefix)).toHaveProperty("newest");

    broken = false;
    expect(await restore(sim, name, id)).toMatchObject({ phase: "Sleeping" });
    expect(sim.runtime.processes(shop.id, "apiServer")).toEqual([]);
  });

  it("backs up what the copy took before it goes back", async () => {
    const sim = await simulate();
    const shop = await createTenant(sim, name);
    const { id } = await backUp(sim, name);
    sim.runtime.failStarts(({ component, args }) => component === "apiServer" && !args.join().includes(shop.user), "");
    after(sim, "switch the placement", () => put(sim, shop, "taken"));
    await sim.api.backups.restore.mutate({ ...ref, backupId: id });
    await sim.advance("1m", { every: "10s" });
    const { message } = (await expectEnded(sim, name, "failed")).transfer;
    const [, saved] = /What the copy held is in backup (\w+)/.exec(message);
    expect((await expectBackup(sim, saved)).objects).toBe((await expectBackup(sim, id)).objects + 1);
  });

  it("from a datastore that does not answer goes on, and retains what it could not back up", async () => {
    const sim = await simulate({ etcd: {} });
    const shop = await createTenant(sim, name);
    await addDatastore(sim, "east");
    const { id } = await backUp(sim, name);
    await sim.etcd.stop();
    await expectHealth(sim, "local", "Refused");
    await sim.api.backups.restore.mutate({ ...ref, backupId: id });
    expect((await expectEnded(sim, name)).datastore.name).toBe("east");
    expect(await messagesOf(sim, shop, "backup.skipped")).toEqual([expect.stringMatching(/refused the connection/)]);
    await sim.etcd.start();
    await sim.advance("6s", { every: "3s" });
    expect(await storedUnder(sim.etcd, shop.prefix)).toHaveProperty("data");
    expect(await sim.core.store.orphans.list({ states: ["retained"] })).toMatchObject([
      { name: shop.prefix, sealedKey: expect.any(String) },
    ]);
  });
});

it("gives up the writes that a move's lost target may have taken only when a person says so", async () => {
  const sim = await simulate();
  const shop = await createTenant(sim, name);
  const east = await addDatastore(sim, "east");
  const { moves, datastores } = sim.api.admin;
  await moves.start.mutate({ cluster: shop.id, to: "east" });
  after(sim, "switch the placement", async () => {
    await put(sim, shop, "accepted", east);
    await datastores.remove.mutate({ datastore: "east", lost: true });
  });
  await sim.advance("1m", { every: "20s" });
  expect((await statusOf(sim, name)).transfer).toMatchObject({ phase: "starting", awaitsDecision: true });
  expect(await messagesOf(sim, shop, "cluster.move_stalled")).toHaveLength(1);
  await expect(moves.cancel.mutate({ cluster: shop.id })).rejects.toThrow(/^giveUpWrites: /);

  await moves.cancel.mutate({ cluster: shop.id, giveUpWrites: true });
  await sim.advance("10s");
  const { transfer, datastore } = await expectEnded(sim, name, "failed");
  expect([transfer.message, datastore.prefix]).toEqual([expect.stringMatching(/gave up the writes/), shop.prefix]);
});
