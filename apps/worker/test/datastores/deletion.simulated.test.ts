import { credentialContext, tenantNames } from "@airfield/domain";
import { createTenant as createEtcdTenant } from "@airfield/etcd";
import { simulate } from "@airfield/testkit/simulation";
import { describe, expect, it, vi } from "vitest";
import { createTenant, expectCause, expectGone, expectHealth, expectReaped, remove, whyBlocked } from "./simulated.ts";
import { auditedActions, etcdctl, eventsOf, org, orphan, orphansOf, statesOf, tracesOf } from "./support.ts";

describe("with its store away, a deletion", () => {
  it("names the cause, gets stuck, and finishes as soon as the store returns", async () => {
    const sim = await simulate({ etcd: {} });
    const [cluster, neighbour] = [await createTenant(sim, "shop"), await createTenant(sim, "neighbour")];
    const neighbourKeys = async () =>
      JSON.parse((await etcdctl(sim.etcd, "get", neighbour.prefix, "--prefix", "-w", "json")).join("")).kvs;
    const before = await neighbourKeys();
    const [reason, cause] = ["DatastoreRefused", "refused the connection"];
    await sim.etcd.stop();
    await remove(sim, "shop");
    await expectHealth(sim, "local", "Refused");
    expect((await expectCause(sim, cluster, cause)).stuckSince).toBeNull();
    await sim.advance("2m");
    const { stuckSince, history } = await expectCause(sim, cluster, cause);
    expect(stuckSince).not.toBeNull();
    expect(history[0]).toMatchObject({ reason, step: "takeFinalBackup" });

    const { status } = await remove(sim, "shop");
    expect(status.conditions).toContainEqual(
      expect.objectContaining({ type: "Deleted", reason, message: expect.stringContaining(cause) }),
    );
    expect(status.steps.map(({ state }) => state).join()).toBe("done,done,blocked,pending,pending,pending,pending");
    expect(status.deletion?.attempts).toBeGreaterThan(0);

    // Only the change of health can bring this one forward.
    await sim.sql(`UPDATE "Cluster" SET "nextReconcileAt" = now() + interval '1 day', attempts = 20 WHERE id = $1`, [
      cluster.id,
    ]);
    await sim.etcd.start();
    await expectHealth(sim, "local", undefined);
    await expectGone(sim, cluster);
    expect(await tracesOf(sim.etcd, cluster)).toEqual([]);
    expect(await neighbourKeys()).toEqual(before);
    expect((await eventsOf(sim, cluster)).map(({ type }) => type).filter((type) => type.includes("delet"))).toEqual([
      "cluster.deletion_requested",
      "cluster.deletion_stuck",
      "cluster.deleted",
    ]);
  });

  it("can be orphaned, and the reaper then spares a new cluster of the same name", async () => {
    const sim = await simulate({ etcd: {} });
    const old = await createTenant(sim, "shop");
    await expect(orphan(sim, old)).rejects.toThrow("is not being deleted");
    await sim.etcd.stop();
    await remove(sim, "shop");
    const { leftovers } = await expectCause(sim, old, "refused");
    expect(leftovers.map(({ kind, name }) => [kind, name])).toEqual([
      ["user", old.user],
      ["role", old.user],
      ["prefix", old.prefix],
    ]);
    const { deletions } = sim.api.admin;
    await deletions.retry.mutate({ id: old.id });
    await expect(orphan(sim, { id: old.id, name: "shpo" })).rejects.toThrow("confirm: This is not the cluster's name");
    await expect(deletions.orphan.mutate({ id: old.id, confirm: "shop", reason: " " })).rejects.toThrow("reason:");

    await orphan(sim, old);
    await expectHealth(sim, "local", "Refused");
    expect(await sim.sql(`SELECT FROM "Credential" WHERE "clusterId" = $1`, [old.id])).toEqual([]);
    expect(await orphansOf(sim, old)).toMatchObject(
      Array(3).fill({ state: "open", waitingFor: "Datastore local refused the connection." }),
    );
    expect((await eventsOf(sim, old)).slice(-2)).toMatchObject([
      { type: "cluster.orphaned" },
      { type: "cluster.deleted", data: { orphaned: true } },
    ]);
    expect(await auditedActions(sim)).toEqual(expect.arrayContaining(["deletion.retry", "deletion.orphan"]));

    const { id } = await sim.api.clusters.create.mutate({ org, name: "shop" });
    expect(await whyBlocked(sim, "shop")).toContain("Waiting for a datastore. Datastore local refused");
    await sim.etcd.start();
    await expectReaped(sim);
    await sim.ready("shop");
    expect(await tracesOf(sim.etcd, old)).toEqual([]);
    expect(await tracesOf(sim.etcd, await sim.core.store.placements.activeFor(id))).toHaveLength(3);
  });

  it("is orphaned by its policy after the set time", async () => {
    const sim = await simulate({ etcd: {} });
    const cluster = await createTenant(sim, "shop", { spec: { deletion: { policy: "orphan", orphanAfter: "1h" } } });
    await sim.etcd.stop();
    await remove(sim, "shop");
    await sim.advance("59m");
    expect((await expectCause(sim, cluster, "refused")).orphansAt).not.toBeNull();
    await sim.advance("1m");
    await expectGone(sim, cluster);
    expect(await orphansOf(sim, cluster)).toMatchObject(
      Array(3).fill({ createdBy: "Airfield", reason: "The deletion policy gave up after 1h (DatastoreRefused)." }),
    );
  });

  it("can be retried and orphaned along with the store's others, and written off", async () => {
    const sim = await simulate({ etcd: {} });
    const [one, two] = [await createTenant(sim, "one"), await createTenant(sim, "two")];
    const neighbour = await createTenant(sim, "neighbour");
    await sim.etcd.stop();
    for (const cluster of [one, two]) await remove(sim, cluster.name).then(() => expectCause(sim, cluster, "refused"));
    const { deletions, orphans, datastores } = sim.api.admin;
    expect((await deletions.retryAll.mutate({ datastore: "local" })).clusterIds).toEqual([one.id, two.id].sort());
    const decision = { datastore: "local", confirm: "local", reason: "The disk failed" };
    const chosen = await deletions.orphanAll.mutate({ ...decision, clusterIds: [one.id, neighbour.id] });
    expect(chosen.clusterIds).toEqual([one.id]);
    expect(await orphans.writeOffAll.mutate({ datastore: "local", reason: "Shredded" })).toEqual({ count: 3 });
    expect((await deletions.orphanAll.mutate(decision)).clusterIds).toEqual([two.id]);
    await expect(orphans.retry.mutate({ id: (await orphansOf(sim, one))[0].id })).rejects.toThrow("is written off");
    await expectHealth(sim, "local", "Refused");

    await sim.etcd.start();
    await expectReaped(sim);
    expect(await tracesOf(sim.etcd, two)).toEqual([]);
    expect(await tracesOf(sim.etcd, one)).toHaveLength(3);
    expect((await datastores.scan.mutate({ datastore: "local" })).items).toHaveLength(3);
  });
});

it("records processes that the runtime cannot remove, with the cause, and purges only after they are gone", async () => {
  const sim = await simulate();
  const cluster = await createTenant(sim, "shop");
  const failing = vi.spyOn(sim.runtime, "remove").mockRejectedValue(new Error("The disk is read-only."));
  await remove(sim, "shop");
  await expectCause(sim, cluster, "The runtime failed: The disk is read-only.");
  expect(await tracesOf(sim.etcd, cluster)).toHaveLength(3);
  await orphan(sim, cluster);
  await sim.settle();
  const [, processes] = await orphansOf(sim, cluster);
  expect(processes).toMatchObject({ kind: "processes", waitingFor: "The disk is read-only." });
  expect(await tracesOf(sim.etcd, cluster)).toEqual([`prefix ${cluster.prefix}`]);

  await sim.sql(`UPDATE "Orphan" SET "nextAttemptAt" = now() + interval '1 day' WHERE id = $1`, [processes.id]);
  failing.mockRestore();
  await sim.api.admin.orphans.retry.mutate({ id: processes.id });
  await expectReaped(sim);
  expect(await sim.runtime.list()).toEqual([]);
});

describe("with a healthy store, a deletion", () => {
  it("is refused for a protected cluster, also through its organisation", async () => {
    const sim = await simulate();
    const { clusters, orgs, admin } = sim.api;
    await orgs.create.mutate({ name: "acme" });
    const plain = await createTenant(sim, "plain", { org: "acme" });
    const guarded = await createTenant(sim, "guarded", { org: "acme", spec: { deletion: { protected: true } } });
    await expect(clusters.delete.mutate({ org: "acme", name: "guarded" })).rejects.toThrow(
      "Cluster guarded is protected",
    );
    await expect(orgs.delete.mutate({ org: "acme" })).rejects.toThrow("Cluster guarded is protected");
    expect((await admin.deletions.list.query({})).items).toEqual([]);

    await clusters.update.mutate({ org: "acme", name: "guarded", spec: { deletion: { protected: false } } });
    await orgs.delete.mutate({ org: "acme" });
    await sim.settle();
    expect(await sim.core.store.organizations.findBySlug("acme")).toBeUndefined();
    expect([...(await tracesOf(sim.etcd, plain)), ...(await tracesOf(sim.etcd, guarded))]).toEqual([]);
  });

  it("retains the data with its key, until an operator releases it", async () => {
    const sim = await simulate();
    const { admin } = sim.api;
    const cluster = await createTenant(sim, "kept", { spec: { deletion: { policy: "retain" } } });
    const unseal = (sealed) => sim.keyring.unseal(sealed, credentialContext(cluster.id, "encryption-key"));
    const credentials = await sim.core.store.credentials.ofCluster(cluster.id);
    const key = unseal(credentials.find(({ name }) => name === "encryption-key").sealedKey);
    await remove(sim, "kept");
    await expectGone(sim, cluster);
    const [record, ...others] = await sim.core.store.orphans.list({ clusterId: cluster.id });
    expect([record.state, unseal(record.sealedKey), others]).toEqual(["retained", key, []]);

    // Not even a user that comes back gets retained data purged.
    await etcdctl(sim.etcd, "user", "add", cluster.user, "--no-password");
    await sim.advance("1m");
    expect(await statesOf(sim, cluster)).toEqual(["prefix retained", "user reaped"]);
    expect(await tracesOf(sim.etcd, cluster)).toEqual([`prefix ${cluster.prefix}`]);
    expect(JSON.stringify(await admin.datastores.scan.mutate({ datastore: "local" }))).not.toContain(cluster.prefix);

    const released = await admin.orphans.release.mutate({ id: record.id, reason: "No longer needed" });
    expect(released).toMatchObject({ holdsKey: false });
    await expectReaped(sim);
    expect(await tracesOf(sim.etcd, cluster)).toEqual([]);
  });

  it("is made whole again after a paused worker's late write", async () => {
    const sim = await simulate();
    const cluster = await createTenant(sim, "late");
    await remove(sim, "late");
    await expectGone(sim, cluster);
    await etcdctl(sim.etcd, "put", `${cluster.prefix}late`, "write");
    const local = await sim.core.store.datastores.findByName("local");
    await createEtcdTenant(sim.workers()[0].services.datastores.admin(local), tenantNames(cluster.user));
    await sim.advance("1m");
    expect(await tracesOf(sim.etcd, cluster)).toEqual([]);
    expect((await orphansOf(sim, cluster))[0]).toMatchObject({
      kind: "prefix",
      reason: "It appeared again after its cluster was deleted.",
    });
  });
});

it("names a store that was wiped and replaced, to the living and in the last event", async () => {
  const sim = await simulate({ etcd: {} });
  const cluster = await createTenant(sim, "shop");
  await sim.etcd.wipe();
  await sim.advance("3s");
  const { status } = await sim.api.clusters.get.query({ org, name: "shop" });
  expect(status.conditions).toContainEqual(
    expect.objectContaining({ type: "DatastoreReady", reason: "DatastoreReplaced" }),
  );
  await remove(sim, "shop");
  await expectGone(sim, cluster);
  expect((await eventsOf(sim, cluster)).at(-1).data.message).toContain("Datastore local had been wiped or replaced");
});
