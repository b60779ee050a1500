import { addPerson } from "@airfield/testkit/identity";
import { simulate } from "@airfield/testkit/simulation";
import { describe, expect, it, vi } from "vitest";
import { bundlesOf, configMap } from "../apply/tenant.ts";
import { addDatastore, createTenant, expectGone, expectHealth, remove } from "../datastores/simulated.ts";
import { orphan } from "../datastores/support.ts";
import { org, statusOf } from "../support.ts";
import { after, backUp, expectBackup, expectEnded } from "./simulated.ts";
import { storedUnder } from "./support.ts";
import { backupsOf, breakBackups, keysOf, messagesOf, name, put, ref } from "./undo.ts";

describe("a deletion", () => {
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

  it("is undone by a command that says what does not come back, and how to go on", async () => {
    const sim = await simulate();
    await createTenant(sim, name);
    await backUp(sim, name);
    expect((await sim.cli("backup quota")).stdout).toMatch(/^Backups take [\d.]+ (B|KiB) of 20 GiB/);
    await sim.api.clusters.delete.mutate({ ...ref, backup: false });
    await sim.advance("1s");
    const { stderr } = await sim.cli(`cluster undelete ${name}`);
    expect(stderr).toContain("It has no final backup, so what was written after that does not come back.");
    expect(stderr).toContain(`airfield cluster kubeconfig ${name} --org ${org}`);
    expect(await sim.cli(`cluster undelete ${name}`)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--as NAME"),
    });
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

  it("tries once more before it gives up, when no worker ran for the hour", async () => {
    const sim = await simulate();
    const shop = await createTenant(sim, name);
    const mend = breakBackups(sim);
    await remove(sim, name);
    await sim.advance("1m", { every: "20s" });
    while ((await backupsOf(sim, shop, "deletion"))[0].state !== "failed") await sim.advance("2s");
    await sim.stopWorkers();
    mend();
    await sim.advance("2h");
    sim.startWorker();
    await sim.advance("10s", { every: "5s" });
    await expectGone(sim, shop);
    expect((await backupsOf(sim, shop, "deletion"))[0].state).toBe("completed");
  });

  it("is backed up before its policy gives up on a control plane that does not end", async () => {
    const sim = await simulate();
    const shop = await createTenant(sim, name, { spec: { deletion: { policy: "orphan", orphanAfter: "1m" } } });
    vi.spyOn(sim.runtime, "remove").mockResolvedValue("stopping");
    await remove(sim, name);
    await sim.advance("3m", { every: "1m" });
    await expectGone(sim, shop);
    expect(await backupsOf(sim, shop, "deletion")).toMatchObject([{ state: "completed" }]);
  });

  it("can be undone without a hostname that the operator has given away since", async () => {
    const sim = await simulate();
    const hostname = "shop.example.test";
    const shop = await createTenant(sim, name, { spec: { endpoint: { hostname } } });
    await remove(sim, name);
    await sim.api.orgs.create.mutate({ name: "other" });
    await sim.api.admin.hostnames.assign.mutate({ hostname, org: "other", reason: "Theirs." });
    const [{ id }] = await backupsOf(sim, shop, "deletion");
    expect((await sim.api.backups.restoreAsNew.mutate({ org, id, name })).spec.endpoint.hostname).toBeNull();
  });

  it("can be undone when a change that waited for a wake cannot start", async () => {
    const sim = await simulate();
    const { clusters, backups } = sim.api;
    const shop = await createTenant(sim, name);
    await clusters.sleep.mutate(ref);
    await sim.settle();
    sim.runtime.failStarts(({ args }) => args.includes("--v=3"));
    await clusters.update.mutate({ ...ref, spec: { extraArgs: { apiServer: ["--v=3"] } } });
    await remove(sim, name);
    const back = await backups.restoreAsNew.mutate({ org, id: (await backupsOf(sim, shop, "deletion"))[0].id, name });
    await sim.advance("1m", { every: "10s" });
    expect(await expectEnded(sim, name)).toMatchObject({ phase: "Degraded", failedGeneration: 1 });
    await clusters.update.mutate({ ...ref, spec: { extraArgs: { apiServer: [] } } });
    await sim.ready(name);
    expect(await keysOf(sim, back)).toContain("data");
  });

  it("has a backup for when it is forced because the control plane cannot be stopped", async () => {
    const sim = await simulate();
    const shop = await createTenant(sim, name);
    vi.spyOn(sim.runtime, "remove").mockRejectedValue(new Error("The disk is read-only."));
    await remove(sim, name);
    await orphan(sim, shop);
    expect(await backupsOf(sim, shop, "deletion")).toMatchObject([{ state: "completed" }]);
  });

  it("is backed up again after a late stop, with what was written meanwhile", async () => {
    const sim = await simulate();
    const shop = await createTenant(sim, name);
    const reconnect = sim.runtime.disconnect("The supervisor is away.");
    await remove(sim, name);
    const [early] = await backupsOf(sim, shop, "deletion");
    await sim.data(shop.id).put({ "configmaps/late": "written before the stop" });
    reconnect();
    await sim.advance("61s");
    expect(await backupsOf(sim, shop, "deletion")).toMatchObject([{ state: "completed", objects: early.objects + 1 }]);
  });
});

describe("a restore in place", () => {
  it("stops if what it replaces cannot be backed up, unless an admin declines that", async () => {
    const sim = await simulate();
    const shop = await createTenant(sim, name);
    const { id } = await backUp(sim, name);
    let mend;
    after(sim, "note the freeze", () => {
      mend = breakBackups(sim);
    });
    await put(sim, shop, "newest");
    await sim.api.backups.restore.mutate({ ...ref, backupId: id });
    await sim.advance("1m", { every: "20s" });
    expect((await expectEnded(sim, name, "failed")).transfer.message).toMatch(/could not be backed up.*--no-backup/);
    expect(await keysOf(sim, shop)).toContain("newest");
    mend();
    await sim.api.backups.restore.mutate({ ...ref, backupId: id, backup: false });
    expect((await expectEnded(sim, name)).transfer.undoBackupId).toBeNull();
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

  it("retains a copy that took writes and cannot be backed up, when it goes back", async () => {
    const sim = await simulate();
    const shop = await createTenant(sim, name);
    const { id } = await backUp(sim, name);
    sim.runtime.failStarts(({ component, args }) => component === "apiServer" && !args.join().includes(shop.user), "");
    let copy;
    after(sim, "switch the placement", async () => {
      breakBackups(sim);
      copy = await sim.core.store.placements.activeFor(shop.id);
      await put(sim, shop, "taken");
    });
    await sim.api.backups.restore.mutate({ ...ref, backupId: id });
    await sim.advance("2m", { every: "15s" });
    const { message } = (await expectEnded(sim, name, "failed")).transfer;
    expect(await storedUnder(sim.etcd, copy.prefix)).toHaveProperty("taken");
    expect(message).toMatch(/could not be backed up.*retained/);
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
  expect((await sim.cli("admin move list")).stdout).toMatch(/east +stalled /);
  expect((await sim.cli(`cluster get ${name}`)).stdout).toMatch(/Latest move: +stalled,/);
  await expect(moves.cancel.mutate({ cluster: shop.id })).rejects.toThrow(/^giveUpWrites: /);

  await moves.cancel.mutate({ cluster: shop.id, giveUpWrites: true });
  await sim.advance("10s");
  const { transfer, datastore } = await expectEnded(sim, name, "failed");
  expect([transfer.message, datastore.prefix]).toEqual([expect.stringMatching(/gave up the writes/), shop.prefix]);
});

it("saves the source when a cluster is deleted whose move has lost its target", async () => {
  const sim = await simulate();
  const shop = await createTenant(sim, name);
  await addDatastore(sim, "east");
  await sim.api.admin.moves.start.mutate({ cluster: shop.id, to: "east" });
  after(sim, "switch the placement", () => sim.api.admin.datastores.remove.mutate({ datastore: "east", lost: true }));
  await sim.advance("1m", { every: "20s" });
  await remove(sim, name);
  await expectGone(sim, shop);
  expect(await backupsOf(sim, shop, "deletion")).toMatchObject([{ state: "completed", objects: 4 }]);
});

it("leaves a copy the objects of the original's own bundle, and gives the bundle back to a deleted cluster", async () => {
  const sim = await simulate();
  const { backups, bundles } = sim.api;
  const shop = await createTenant(sim, name);
  await bundlesOf(sim).create("app", [configMap("wanted")]);
  await sim.settle();
  const managedFields = [{ manager: "airfield", operation: "Apply", apiVersion: "v1" }];
  const metadata = { namespace: "default", annotations: { "airfield/set": "bundle/app" }, managedFields };
  const made = (kind, of) => JSON.stringify({ apiVersion: "v1", kind, metadata: { ...metadata, name: of } });
  await sim.data(shop.id).put({
    "configmaps/default/wanted": made("ConfigMap", "wanted"),
    "rolebindings/default/pruned": made("RoleBinding", "pruned"),
    "certificatesigningrequests/one": "signed by the original",
  });
  const own = async (cluster) => (await keysOf(sim, cluster)).filter((key) => /^(config|role|cert)/.test(key));
  const prunedBy = async (of, backupId) =>
    (await backups.restore.mutate({ org, name: of, backupId, dryRun: true })).preview.pruned;

  const copy = await backups.restoreAsNew.mutate({ org, id: (await backUp(sim, name)).id, name: "copy" });
  await expectEnded(sim, "copy");
  expect(await own(copy)).toEqual(["configmaps/default/wanted"]);
  expect(await prunedBy("copy", (await backUp(sim, "copy")).id)).toEqual([]);

  await sim.data(shop.id).put({
    "configmaps/default/dropped": made("ConfigMap", "dropped"),
    "rolebindings/default/elsewhere": made("RoleBinding", "elsewhere"),
  });
  const manifest = "{apiVersion: v1, kind: RoleBinding, metadata: {name: elsewhere, namespace: default}}";
  await bundles.create.mutate({ org, name: "other", selector: { matches: "none" }, manifest });
  await remove(sim, name);
  const undelete = { org, id: (await backupsOf(sim, shop, "deletion"))[0].id, name };
  const { preview, previewDigest } = await backups.restoreAsNew.mutate({ ...undelete, dryRun: true });
  expect(preview.pruned.map((object) => object.name)).toEqual(["dropped", "elsewhere", "pruned"]);
  const back = await backups.restoreAsNew.mutate({ ...undelete, previewDigest });
  await expectEnded(sim, name);
  expect(await own(back)).not.toContain("rolebindings/default/elsewhere");
  expect((await bundles.get.query({ org, name: "app" })).clusters).toMatchObject([{ cluster: name, state: "applied" }]);
});
