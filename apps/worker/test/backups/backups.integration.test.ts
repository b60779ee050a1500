import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homePath } from "@airfield/local";
import { createKeyring, generateMasterKeyFile } from "@airfield/pki";
import { expireBackups, requestScheduledBackups } from "@airfield/reconciler";
import { eventually, startPlatform } from "@airfield/testkit";
import { addPerson } from "@airfield/testkit/identity";
import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import { etcdctl } from "../datastores/support.ts";
import { untilAsleep } from "../sleep/support.ts";
import { eventsOf, org } from "../support.ts";
import {
  backUp,
  briskChecks,
  createQuietCluster,
  filesOfBackup,
  prefixOf,
  restore,
  rightsOf,
  storedUnder,
  untilBackup,
  untilEnded,
  untilOnly,
  valuesUnder,
} from "./support.ts";

const name = "shop";
const ref = { org, name };
let platform, api, etcd, services, shop, neighbour;
let afterEffect;

const stored = async () => storedUnder(etcd, await prefixOf(platform, name));
const put = async (key, value, ...flags) =>
  etcdctl(etcd, "put", (await prefixOf(platform, name)) + key, value, ...flags);
const listed = async (cluster) => (await api.backups.list.query({ org, cluster })).items;

/** Runs `work` inside the worker, once, right after the effect. */
function after(effect, work) {
  afterEffect = async (done) => {
    if (done !== effect) return;
    afterEffect = undefined;
    await work();
  };
}

beforeAll(async () => {
  platform = await startPlatform({ worker: false, settings: briskChecks });
  ({ api, etcd } = platform);
  ({ services } = platform.startWorker({ afterEffect: async (effect) => afterEffect?.(effect) }));
  [shop, neighbour] = await Promise.all([
    createQuietCluster(platform, name, { "configmaps/a": "plain-marker", "configmaps/b": "second" }),
    createQuietCluster(platform, "neighbour", { "configmaps/a": "the neighbour's" }),
  ]);
});
afterEach(() => {
  afterEffect = undefined;
});
afterAll(() => platform?.close());

describe("a backup", () => {
  it("is a private, encrypted file of one tenant's prefix", async () => {
    const backup = await backUp(platform, name);
    expect(backup).toMatchObject({ kind: "manual", objects: 2, version: "1.34.3", expiresAt: null });
    const [file] = filesOfBackup(platform, backup.id);
    expect(statSync(file)).toMatchObject({ size: backup.fileBytes, mode: 0o100600 });
    expect(readFileSync(file, "latin1")).not.toMatch(/plain-marker|configmaps|PRIVATE KEY/);
    expect(await eventsOf(platform, shop.id, "backup.completed")).toHaveLength(1);
  });

  it("is not another cluster's to restore, nor a member's to delete", async () => {
    const [{ id }] = await listed(name);
    await expect(api.backups.restore.mutate({ org, name: "neighbour", backupId: id })).rejects.toThrow(
      /^backupId: It was taken of another cluster/,
    );
    await api.orgs.create.mutate({ name: "other" });
    await expect(api.backups.restoreAsNew.mutate({ org: "other", id, name: "taken" })).rejects.toMatchObject({
      data: { httpStatus: 404 },
    });
    const member = await addPerson(platform, { org, role: "member" });
    await expect(member.api.backups.delete.mutate({ org, id })).rejects.toThrow(/needs the admin role/);
    await api.backups.delete.mutate({ org, id });
    await eventually(() => expect(filesOfBackup(platform, id)).toEqual([]));
  });

  it("is taken again, and leaves one file, when its worker stops before recording it", async () => {
    after("write a backup's file", async () => {
      await platform.sql(`UPDATE "Backup" SET "dueAt" = now() WHERE state = 'running'`);
      throw new Error("The worker stops.");
    });
    const { id } = await backUp(platform, name);
    expect(filesOfBackup(platform, id)).toEqual([expect.stringMatching(/-2\.backup$/)]);
  });

  it("fails with the cause when its file cannot be written", async () => {
    const blocker = `${homePath(platform.home, "backups")}.blocked`;
    writeFileSync(blocker, "");
    const { backupFolder } = services;
    services.backupFolder = `${blocker}/below`;
    const { id } = await api.backups.create.mutate(ref);
    const { message } = await untilBackup(platform, id, "failed").finally(() => {
      services.backupFolder = backupFolder;
    });
    expect(message).toBe("Could not write the backup's file (ENOTDIR).");
    await expect(api.backups.restore.mutate({ ...ref, backupId: id })).rejects.toThrow(/failed, so it cannot be/);
  });
});

describe("a restore", () => {
  it("brings back the keys with their leases at higher revisions, and leaves the neighbour alone", async () => {
    const lease = (await etcdctl(etcd, "lease", "grant", "3000"))[0].split(" ")[1];
    await put("events/one", "happened", `--lease=${lease}`);
    const [before, neighbours] = await Promise.all([stored(), storedUnder(etcd, neighbour.prefix)]);
    const { id } = await backUp(platform, name);
    await etcdctl(etcd, "lease", "revoke", lease);
    await etcdctl(etcd, "del", `${shop.prefix}configmaps/a`);
    await put("configmaps/b", "changed");
    await put("configmaps/later", "new");
    const { revision: lastSeen } = (await stored())["configmaps/later"];

    const { prefix } = (await restore(platform, name, id)).datastore;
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
    await untilOnly(etcd, [prefix, neighbour.prefix]);
    expect(await storedUnder(etcd, neighbour.prefix)).toEqual(neighbours);
  });

  it("refuses a damaged, cut or missing file before anything is touched", async () => {
    const { id } = await backUp(platform, name);
    const [file] = filesOfBackup(platform, id);
    const whole = readFileSync(file);
    await put("configmaps/newer", "stays");
    const before = await stored();
    const effects = [];
    afterEffect = (effect) => void effects.push(effect);
    const flipped = whole.map((byte, at) => (at === whole.length - 3 ? byte ^ 1 : byte));
    for (const [damage, cause] of [
      [() => writeFileSync(file, flipped), /damaged: frame \d was altered/],
      [() => writeFileSync(file, whole.subarray(0, -40)), /damaged: it is cut short/],
      [() => rmSync(file), /file is missing/],
    ]) {
      damage();
      expect((await restore(platform, name, id, "failed")).transfer).toMatchObject({
        message: expect.stringMatching(cause),
        to: null,
      });
    }
    expect(await stored()).toEqual(before);
    expect(effects.filter((effect) => /freeze|copy|user|stop/.test(effect))).toEqual([]);
  });

  it("leaves the cluster as it was when it is cancelled in the middle, and holds its backup meanwhile", async () => {
    const { id } = await backUp(platform, name);
    await put("configmaps/newest", "stays");
    const [before, prefix] = await Promise.all([stored(), prefixOf(platform, name)]);
    const refusals = [];
    after("copy a page", async () => {
      const note = ({ message }) => refusals.push(message);
      await api.backups.delete.mutate({ org, id }).catch(note);
      await api.backups.restore.mutate({ ...ref, backupId: id }).catch(note);
      refusals.push(...(await rightsOf(etcd, prefix)));
      await api.backups.cancelRestore.mutate(ref);
    });
    const { transfer, datastore } = await restore(platform, name, id, "failed");
    expect(refusals).toEqual([expect.stringMatching(/is being restored/), expect.stringMatching(/under way/), "read"]);
    expect(transfer.message).toMatch(/cancelled.*data is as it was/);
    expect(datastore.prefix).toBe(prefix);
    expect(await stored()).toEqual(before);
    expect(await rightsOf(etcd, prefix)).toEqual(["read and write"]);
    await untilOnly(etcd, [prefix, neighbour.prefix]);
  });

  it("ends with nothing left behind when its cluster is deleted in the middle", async () => {
    await createQuietCluster(platform, "doomed", { key: "value" });
    const { id } = await backUp(platform, "doomed");
    after("copy a page", () => api.clusters.delete.mutate({ org, name: "doomed" }));
    await api.backups.restore.mutate({ org, name: "doomed", backupId: id });
    await eventually(async () => (await api.clusters.list.query({ org })).items.length === 2);
    await untilOnly(etcd, [await prefixOf(platform, name), neighbour.prefix]);
  });

  it("as a new cluster takes the original's settings and region, and stays stopped when it fails", async () => {
    const { id } = await backUp(platform, name);
    const copy = (spec) => api.backups.restoreAsNew.mutate({ org, id, name: "copy", spec });
    await expect(copy({ version: "1.33" })).rejects.toThrow(/^spec.version: The backup is from Kubernetes 1.34/);
    await expect(copy({ region: "elsewhere" })).rejects.toThrow(/^spec.region: There is no region elsewhere/);
    rmSync(filesOfBackup(platform, id)[0]);
    expect((await copy({ timeZone: "Asia/Tokyo" })).spec).toMatchObject({ region: "local", timeZone: "Asia/Tokyo" });
    const { phase, conditions } = await untilEnded(platform, "copy", "failed");
    expect([phase, conditions[0].reason]).toEqual(["Degraded", "RestoreFailed"]);
    expect(await platform.runtime.list()).toEqual([]);
    await api.clusters.delete.mutate({ org, name: "copy" });
    await eventually(async () => (await api.clusters.list.query({ org })).items.length === 2);
  });

  it("as a new cluster leaves out what would let the original's credentials in", async () => {
    await put("configmaps/kube-system/extension-apiserver-authentication", "the original's CAs");
    await put("secrets/kube-system/bootstrap-token-abcdef", "the original's join token");
    const [{ id }, original] = await Promise.all([backUp(platform, name), stored()]);
    let copied;
    after("copy a page", async () => {
      const [{ prefix }] = await platform.sql(`SELECT prefix FROM "Placement" WHERE NOT active`);
      copied = Object.keys(await storedUnder(etcd, prefix));
      await api.clusters.delete.mutate({ org, name: "copy" });
    });
    await api.backups.restoreAsNew.mutate({ org, id, name: "copy" });
    await eventually(async () => (await api.clusters.list.query({ org })).items.length === 2);
    expect(copied).toEqual(Object.keys(original).filter((key) => !key.includes("/kube-system/")));
  });

  it("needs only the newest master key after a rotation", async () => {
    const { id } = await backUp(platform, name);
    const before = await valuesUnder(etcd, await prefixOf(platform, name));
    const keyFile = platform.environment.AIRFIELD_MASTER_KEY_FILE;
    writeFileSync(keyFile, generateMasterKeyFile(readFileSync(keyFile, "utf8")));
    await api.admin.masterKey.rotate.mutate();
    await eventually(async () => (await api.admin.masterKey.get.query()).rotation === null);
    services.keyring = createKeyring(readFileSync(keyFile, "utf8").trim().split("\n").at(-1));

    await put("configmaps/a", "wrecked");
    expect(await valuesUnder(etcd, (await restore(platform, name, id)).datastore.prefix)).toEqual(before);
  });
});

describe("retention", () => {
  it("keeps the newest scheduled backups and those made on demand, and makes one for any missed times", async () => {
    const cluster = "neighbour";
    const manual = await backUp(platform, cluster);
    // Twelve hours off, so that only the test makes it fall due.
    const schedule = `30 ${(new Date().getUTCHours() + 12) % 24} * * *`;
    await api.clusters.update.mutate({ org, name: cluster, spec: { backups: { schedule, keep: 2 } } });
    await untilAsleep(platform, cluster);
    // One that never ran has nothing worth a scheduled backup.
    await platform.sql(`UPDATE "Cluster" SET "firstReadyAt" = now() WHERE id = $1`, [neighbour.id]);
    await requestScheduledBackups(services);
    expect(await listed(cluster)).toHaveLength(1);

    const scheduled = [];
    while (scheduled.length < 3) {
      await platform.sql(`UPDATE "BackupSchedule" SET "nextAt" = now() - interval '5 days'`);
      await Promise.all([requestScheduledBackups(services), requestScheduledBackups(services)]);
      const [{ id }] = await listed(cluster);
      scheduled.unshift((await untilBackup(platform, id)).id);
    }
    const [newest, second, oldest] = scheduled;
    await eventually(() => expect(filesOfBackup(platform, oldest)).toEqual([]));
    expect((await listed(cluster)).map(({ id }) => id)).toEqual([newest, second, manual.id]);
    expect(await eventsOf(platform, neighbour.id, "backup.completed")).toHaveLength(4);
  });

  it("keeps a deleted cluster's backups for a week", async () => {
    await api.clusters.delete.mutate({ org, name: "neighbour" });
    await eventually(async () => (await listed("neighbour"))[0].expiresAt !== null);
    await expireBackups(services);
    const kept = await listed("neighbour");
    expect(kept).toHaveLength(3);
    expect(Math.round((Date.parse(kept[0].expiresAt) - Date.now()) / 86_400_000)).toBe(7);

    await platform.sql(`UPDATE "Backup" SET "clusterDeletedAt" = "clusterDeletedAt" - interval '7 days'`);
    await expireBackups(services);
    await eventually(() => expect(filesOfBackup(platform, neighbour.id)).toEqual([]));
    expect((await api.backups.list.query({ org, ofDeletedClusters: true })).items).toEqual([]);
    expect(filesOfBackup(platform, shop.id)).not.toEqual([]);
  });

  it("keeps no backup of a deleted organisation", async () => {
    const other = { org: "other", name };
    await api.clusters.create.mutate({ ...other, asleep: true });
    const { id } = await eventually(() => api.backups.create.mutate(other));
    await eventually(async () => (await api.backups.get.query({ org: other.org, id })).state === "completed");
    await api.orgs.delete.mutate({ org: other.org });
    await eventually(async () => {
      await expireBackups(services);
      expect(filesOfBackup(platform, id)).toEqual([]);
    });
  });
});
