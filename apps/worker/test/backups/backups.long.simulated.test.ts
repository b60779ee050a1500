import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homePath } from "@airfield/local";
import { generateMasterKeyFile } from "@airfield/pki";
import { requestScheduledBackups } from "@airfield/reconciler";
import { addPerson } from "@airfield/testkit/identity";
import { simulate } from "@airfield/testkit/simulation";
import { describe, expect, it } from "vitest";
import { createTenant, remove } from "../datastores/simulated.ts";
import { etcdctl, inStore } from "../datastores/support.ts";
import { eventsOf, org, statusOf } from "../support.ts";
import { after, backUp, expectBackup, expectEnded, expectRemovals, recordEffects, restore } from "./simulated.ts";
import { filesOfBackup, prefixOf, rightsOf, storedUnder, straysIn } from "./support.ts";

const name = "shop";
const ref = { org, name };

async function simulateShop(options, spec) {
  const sim = await simulate(options);
  const data = { "configmaps/a": "plain-marker", "configmaps/b": "second" };
  const shop = await createTenant(sim, name, { data, spec });
  return {
    sim,
    shop,
    api: sim.api,
    stored: async () => storedUnder(sim.etcd, await prefixOf(sim, name)),
    put: (entries) => sim.data(shop.id).put(entries),
    listed: async () => (await sim.api.backups.list.query({ org, cluster: name })).items,
  };
}

describe("a backup", () => {
  it("is a private, encrypted file of one tenant's prefix", async () => {
    const { sim, shop, stored } = await simulateShop();
    await createTenant(sim, "neighbour");
    const backup = await backUp(sim, name);
    const objects = Object.keys(await stored()).length;
    expect(backup).toMatchObject({ kind: "manual", objects, version: "1.34.3", expiresAt: null });
    const [file] = filesOfBackup(sim, backup.id);
    expect(statSync(file)).toMatchObject({ size: backup.fileBytes, mode: 0o100600 });
    expect(readFileSync(file, "latin1")).not.toMatch(/plain-marker|configmaps|PRIVATE KEY/);
    expect(await eventsOf(sim, shop.id, "backup.completed")).toHaveLength(1);
  });

  it("is not another cluster's to restore, nor a member's to delete", async () => {
    const { sim, api } = await simulateShop();
    const { id } = await backUp(sim, name);
    await api.clusters.create.mutate({ org, name: "neighbour", asleep: true });
    await expect(api.backups.restore.mutate({ org, name: "neighbour", backupId: id })).rejects.toThrow(
      /^backupId: It was taken of another cluster/,
    );
    await api.orgs.create.mutate({ name: "other" });
    await expect(api.backups.restoreAsNew.mutate({ org: "other", id, name: "taken" })).rejects.toMatchObject({
      data: { httpStatus: 404 },
    });
    const member = await addPerson(sim, { org, role: "member" });
    await expect(member.api.backups.delete.mutate({ org, id })).rejects.toThrow(/needs the admin role/);
    await api.backups.delete.mutate({ org, id });
    await sim.settle();
    expect(filesOfBackup(sim, id)).toEqual([]);
  });

  it("is taken again, and leaves one file, when its worker dies before recording it", async () => {
    const { sim } = await simulateShop();
    sim.crashAfter(/write a backup's file/);
    const { id } = await backUp(sim, name, "running");
    sim.startWorker();
    await sim.advance("11s");
    await expectBackup(sim, id);
    expect(filesOfBackup(sim, id)).toEqual([expect.stringMatching(/-2\.backup$/)]);
  });

  it("fails with the cause when its file cannot be written", async () => {
    const { sim, api } = await simulateShop();
    const blocker = `${homePath(sim.home, "backups")}.blocked`;
    writeFileSync(blocker, "");
    sim.workers()[0].services.backupFolder = `${blocker}/below`;
    const { id } = await api.backups.create.mutate(ref);
    await sim.advance("1m", { every: "20s" });
    expect((await expectBackup(sim, id, "failed")).message).toBe("Could not write the backup's file (ENOTDIR).");
    await expect(api.backups.restore.mutate({ ...ref, backupId: id })).rejects.toThrow(/failed, so it cannot be/);
  });

  it("that fails holds an upgrade, with the old version running, until it is told to do without", async () => {
    const { sim, api, shop } = await simulateShop({}, { version: "1.33" });
    sim.workers()[0].services.backupFolder = undefined;
    await api.clusters.update.mutate({ ...ref, spec: { version: "1.34" } });
    await sim.advance("1m", { every: "20s" });
    const { message } = (await statusOf(sim, name)).steps.find(({ state }) => state === "blocked");
    expect(message).toMatch(/backup before the upgrade failed.*AIRFIELD_BACKUP_URL.*beforeUpgrade/);
    expect(sim.runtime.starts.filter(({ version }) => version !== "1.33.4")).toEqual([]);
    expect(await sim.connect(shop.id)).toBe("served");

    await api.clusters.update.mutate({ ...ref, spec: { backups: { beforeUpgrade: false } } });
    expect((await sim.ready(name)).status.version).toBe("1.34.3");
  });
});

describe("a restore", () => {
  it("brings back the keys with their leases at higher revisions, and leaves the neighbour alone", async () => {
    const { sim, shop, stored, put } = await simulateShop({ etcd: {} });
    const { etcd } = sim;
    const neighbour = await createTenant(sim, "neighbour");
    const lease = (await etcdctl(etcd, "lease", "grant", "3000"))[0].split(" ")[1];
    await etcdctl(etcd, "put", `${shop.prefix}events/one`, "happened", `--lease=${lease}`);
    const [before, neighbours] = await Promise.all([stored(), storedUnder(etcd, neighbour.prefix)]);
    const { id } = await backUp(sim, name);
    await etcdctl(etcd, "lease", "revoke", lease);
    await sim.data(shop.id).delete("configmaps/a");
    await put({ "configmaps/b": "changed", "configmaps/later": "new" });
    const { revision: lastSeen } = (await stored())["configmaps/later"];

    const { prefix } = (await restore(sim, name, id)).datastore;
    const restored = await stored();
    expect(Object.keys(restored)).toEqual(Object.keys(before));
    for (const [key, { value, leased }] of Object.entries(before)) {
      expect(restored[key]).toMatchObject({ value, leased });
      expect(restored[key].revision).toBeGreaterThan(lastSeen);
    }
    const [, granted] = await etcdctl(etcd, "lease", "list");
    const [life] = await etcdctl(etcd, "lease", "timetolive", "--keys", granted);
    expect(life).toContain(`${prefix}events/one`);
    expect(Number(/TTL\((\d+)s\)/.exec(life)[1])).toSatisfy((seconds) => seconds > 2500 && seconds <= 3000);
    expect(await straysIn(etcd, [prefix, neighbour.prefix])).toEqual([]);
    expect(await storedUnder(etcd, neighbour.prefix)).toEqual(neighbours);
  });

  it("refuses a damaged, cut or missing file before anything is touched", async () => {
    const { sim, stored, put } = await simulateShop();
    const { id } = await backUp(sim, name);
    const [file] = filesOfBackup(sim, id);
    const whole = readFileSync(file);
    await put({ "configmaps/newer": "stays" });
    const before = await stored();
    const effects = recordEffects(sim);
    const flipped = whole.map((byte, at) => (at === whole.length - 3 ? byte ^ 1 : byte));
    for (const [damage, cause] of [
      [() => writeFileSync(file, flipped), /damaged: frame \d was altered/],
      [() => writeFileSync(file, whole.subarray(0, -40)), /damaged: it is cut short/],
      [() => rmSync(file), /file is missing/],
    ]) {
      damage();
      const { transfer } = await restore(sim, name, id, "failed");
      expect(transfer).toMatchObject({ message: expect.stringMatching(cause), to: null });
    }
    expect(await stored()).toEqual(before);
    expect(effects.filter((effect) => /freeze|copy|user|stop/.test(effect))).toEqual([]);
  });

  it("leaves the cluster as it was when it is cancelled in the middle, and holds its backup meanwhile", async () => {
    const { sim, api, shop, stored, put } = await simulateShop();
    const { id } = await backUp(sim, name);
    await put({ "configmaps/newest": "stays" });
    const before = [await stored(), await inStore(sim.etcd)];
    const refusals = [];
    after(sim, "copy a page", async () => {
      const note = ({ message }) => refusals.push(message);
      await api.backups.delete.mutate({ org, id }).catch(note);
      await api.backups.restore.mutate({ ...ref, backupId: id }).catch(note);
      refusals.push(...(await rightsOf(sim.etcd, shop.prefix)));
      await api.backups.cancelRestore.mutate(ref);
    });
    const { transfer, datastore } = await restore(sim, name, id, "failed");
    expect(refusals).toEqual([expect.stringMatching(/is being restored/), expect.stringMatching(/under way/), "read"]);
    expect(transfer.message).toMatch(/cancelled.*data is as it was/);
    expect(datastore.prefix).toBe(shop.prefix);
    expect([await stored(), await inStore(sim.etcd)]).toEqual(before);
    expect(await rightsOf(sim.etcd, shop.prefix)).toEqual(["read and write"]);
  });

  it("leaves the cluster as it was when the API server does not start on the copy", async () => {
    const { sim, shop, stored, put } = await simulateShop();
    const { id } = await backUp(sim, name);
    await put({ "configmaps/newest": "stays" });
    const before = [await stored(), await inStore(sim.etcd)];
    const isOnCopy = ({ component, args }) => component === "apiServer" && !args.join().includes(shop.user);
    sim.runtime.failStarts(isOnCopy, "Error: it cannot read the data");
    await sim.api.backups.restore.mutate({ ...ref, backupId: id });
    const status = async () => (await sim.api.clusters.get.query(ref)).status;
    await sim.stepUntil(async () => (await status()).transfer.phase === "failed");
    const { transfer, datastore } = await status();
    expect(transfer.message).toMatch(/did not start on the copy.*cannot read the data.*data is as it was/s);
    expect(datastore.prefix).toBe(shop.prefix);
    await sim.ready(name);
    expect([await stored(), await inStore(sim.etcd)]).toEqual(before);
    await put({ writable: "again" });
  });

  it("ends with nothing left behind when its cluster is deleted in the middle", async () => {
    const { sim, api, shop } = await simulateShop();
    const others = (await inStore(sim.etcd)).filter((thing) => !thing.includes(shop.user));
    const { id } = await backUp(sim, name);
    after(sim, "copy a page", () => api.clusters.delete.mutate(ref));
    await api.backups.restore.mutate({ ...ref, backupId: id });
    await sim.settle();
    expect((await api.clusters.list.query({ org })).items).toEqual([]);
    expect(await inStore(sim.etcd)).toEqual(others);
  });

  it("as a new cluster takes the original's settings and region, and stays stopped when it fails", async () => {
    const { sim, api, shop } = await simulateShop();
    const { id } = await backUp(sim, name);
    const copy = (spec) => api.backups.restoreAsNew.mutate({ org, id, name: "copy", spec });
    await expect(copy({ version: "1.33" })).rejects.toThrow(/^spec.version: The backup is from Kubernetes 1.34/);
    await expect(copy({ region: "elsewhere" })).rejects.toThrow(/^spec.region: There is no region elsewhere/);
    rmSync(filesOfBackup(sim, id)[0]);
    expect((await copy({ timeZone: "Asia/Tokyo" })).spec).toMatchObject({ region: "local", timeZone: "Asia/Tokyo" });
    const { phase, conditions } = await expectEnded(sim, "copy", "failed");
    expect([phase, conditions[0].reason]).toEqual(["Degraded", "RestoreFailed"]);
    expect(await sim.runtime.list()).toEqual([shop.id]);
    await remove(sim, "copy");
    expect((await api.clusters.list.query({ org })).items).toMatchObject([{ name }]);
  });

  it("as a new cluster leaves out what would let the original's credentials in", async () => {
    const { sim, api, shop, put } = await simulateShop();
    const original = await sim.data(shop.id).read();
    await put({
      "configmaps/kube-system/extension-apiserver-authentication": "the original's CAs",
      "secrets/kube-system/bootstrap-token-abcdef": "the original's join token",
    });
    const copy = await api.backups.restoreAsNew.mutate({ org, id: (await backUp(sim, name)).id, name: "copy" });
    await expectEnded(sim, "copy");
    const keys = Object.keys(await sim.data(copy.id).read());
    expect(keys).toEqual(Object.keys(original));
  });

  it("needs only the newest master key after a rotation", async () => {
    const { sim, api, shop, put } = await simulateShop();
    const { id } = await backUp(sim, name);
    const before = await sim.data(shop.id).read();
    const keyFile = sim.environment.AIRFIELD_MASTER_KEY_FILE;
    writeFileSync(keyFile, generateMasterKeyFile(readFileSync(keyFile, "utf8")));
    await api.admin.masterKey.rotate.mutate();
    // The key may be activated only at the next stop of the clock, and the handover begins then.
    await sim.advance("20s", { every: "5s" });
    expect((await api.admin.masterKey.get.query()).rotation).toBeNull();
    writeFileSync(keyFile, readFileSync(keyFile, "utf8").trim().split("\n").at(-1));
    expect(sim.keyring.reload().labels).toHaveLength(1);

    await put({ "configmaps/a": "wrecked" });
    await restore(sim, name, id);
    expect(await sim.data(shop.id).read()).toEqual(before);
  });
});

describe("retention", () => {
  it("keeps the newest scheduled backups and those made on demand, and makes one for any missed times", async () => {
    const backups = { schedule: "30 12 * * *", keep: 2 };
    const { sim, shop, listed } = await simulateShop({ startAt: "2040-01-01T00:00:00Z" }, { backups });
    const manual = await backUp(sim, name);
    await sim.advance("12h");
    expect(await listed()).toHaveLength(1);

    const [{ services }] = sim.workers();
    const scheduled = [];
    while (scheduled.length < 3) {
      sim.clock.moveBy(5 * 86_400_000);
      await Promise.all([requestScheduledBackups(services), requestScheduledBackups(services)]);
      await sim.settle();
      scheduled.unshift((await expectBackup(sim, (await listed())[0].id)).id);
    }
    const [newest, second, oldest] = scheduled;
    expect(filesOfBackup(sim, oldest)).toEqual([]);
    expect((await listed()).map(({ id }) => id)).toEqual([newest, second, manual.id]);
    expect(await eventsOf(sim, shop.id, "backup.completed")).toHaveLength(4);
    await expectRemovals(sim, shop.id, [[oldest, "retention"]]);
  });

  it("keeps a deleted cluster's backups for a week", async () => {
    const { sim, api, shop, listed } = await simulateShop();
    await createTenant(sim, "neighbour");
    const [own, neighbours] = [await backUp(sim, name), await backUp(sim, "neighbour")];
    await remove(sim, name);
    await sim.advance("167h");
    const [{ expiresAt }] = await listed();
    expect(Math.round((Date.parse(expiresAt) - sim.clock.now()) / 60_000)).toBe(60);

    await sim.advance("1h");
    expect(filesOfBackup(sim, own.id)).toEqual([]);
    expect((await api.backups.list.query({ org, ofDeletedClusters: true })).items).toEqual([]);
    expect(filesOfBackup(sim, neighbours.id)).toHaveLength(1);
    await expectRemovals(sim, shop.id, [[own.id, "expiry"]]);
  });

  it("keeps no backup of a deleted organisation", async () => {
    const sim = await simulate();
    await sim.api.orgs.create.mutate({ name: "other" });
    await createTenant(sim, name, { org: "other" });
    const { id } = await sim.api.backups.create.mutate({ org: "other", name });
    await sim.settle();
    expect(filesOfBackup(sim, id)).toHaveLength(1);
    await sim.api.orgs.delete.mutate({ org: "other" });
    await sim.advance("15s");
    expect(filesOfBackup(sim, id)).toEqual([]);
  });
});
