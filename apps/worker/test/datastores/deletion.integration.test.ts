import { credentialContext, type Runtime, StaleEpochError, tenantNames } from "@airfield/domain";
import { createTenant as createEtcdTenant } from "@airfield/etcd";
import { eventually, type TestPlatform } from "@airfield/testkit";
import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import type { RunningWorker } from "../../src/worker.ts";
import {
  auditedActions,
  createTenant,
  etcdctl,
  eventsOf,
  filesMentioning,
  org,
  orphansOf,
  remove,
  startLightPlatform,
  tracesOf,
  untilCause,
  untilGone,
  untilHealth,
  untilReaped,
} from "./support.ts";

let p: TestPlatform;
let worker: RunningWorker;
let neighbour: Awaited<ReturnType<typeof createTenant>>;
let onRemove: Runtime["remove"] | undefined;
let onEffect: ((name: string, id: string) => void) | undefined;

const neighbourKeys = async () =>
  JSON.parse((await etcdctl(p.etcd, "get", neighbour.prefix, "--prefix", "-w", "json")).join("")).kvs;
const orphan = ({ id, name }: { id: string; name: string }) =>
  p.api.admin.deletions.orphan.mutate({ id, confirm: name, reason: "The disk failed" });
const statesOf = async (cluster: { id: string }) =>
  (await orphansOf(p, cluster)).map(({ kind, state }) => `${kind} ${state}`);

beforeAll(async () => {
  p = await startLightPlatform();
  worker = p.startWorker({
    runtime: { ...p.runtime, remove: (id, epoch) => (onRemove ?? p.runtime.remove)(id, epoch) },
    afterEffect: (name, id) => onEffect?.(name, id),
  });
  neighbour = await createTenant(p, "neighbour");
});
afterEach(async () => {
  [onRemove, onEffect] = [undefined, undefined];
  p.etcd.thaw();
  await p.etcd.start();
  await untilHealth(p, "local", undefined);
});
afterAll(() => p.close());

describe("with its store away, a deletion", () => {
  it.each([
    ["stopped", "DatastoreRefused", "refused the connection", () => p.etcd.stop(), () => p.etcd.start()],
    ["frozen", "DatastoreTimedOut", "timed out", async () => p.etcd.freeze(), async () => p.etcd.thaw()],
  ])(
    "names the cause while it is %s, gets stuck, and finishes when it returns",
    async (name, reason, cause, lose, restore) => {
      const cluster = await createTenant(p, name);
      const before = await neighbourKeys();
      await lose();
      await remove(p, name);
      await untilHealth(p, "local", reason.replace("Datastore", ""));
      await eventually(async () => (await untilCause(p, cluster, cause)).stuckSince !== null);

      const { status } = await remove(p, name);
      expect(status.conditions).toContainEqual(
        expect.objectContaining({ type: "Deleted", reason, message: expect.stringContaining(cause) }),
      );
      expect(status.steps.map(({ state }) => state)).toEqual([
        "done",
        "done",
        "blocked",
        "pending",
        "pending",
        "pending",
      ]);
      expect(status.deletion?.attempts).toBeGreaterThan(0);
      expect((await p.api.admin.deletions.get.query({ id: cluster.id })).history[0]).toMatchObject({
        reason,
        step: "revokeDatastoreUser",
      });

      // Only the change of health can bring this one forward.
      await eventually(async () => {
        await p.sql(`UPDATE "Cluster" SET "nextReconcileAt" = now() + interval '1 day', attempts = 20 WHERE id = $1`, [
          cluster.id,
        ]);
        return (
          (
            await p.sql(`SELECT FROM "Lease" WHERE kind = 'reconcile' AND "clusterId" = $1 AND "expiresAt" > now()`, [
              cluster.id,
            ])
          ).length === 0
        );
      });
      await restore();
      await untilGone(p, cluster);
      expect(await tracesOf(p.etcd, cluster)).toEqual([]);
      expect(await neighbourKeys()).toEqual(before);
      expect((await eventsOf(p, cluster)).map(({ type }) => type).filter((type) => type.includes("delet"))).toEqual([
        "cluster.deletion_requested",
        "cluster.deletion_stuck",
        "cluster.deleted",
      ]);
    },
  );

  it("can be orphaned, and the reaper then spares a new cluster of the same name", async () => {
    const old = await createTenant(p, "shop");
    await expect(orphan(old)).rejects.toThrow("is not being deleted");
    await p.etcd.stop();
    await remove(p, "shop");
    const { leftovers } = await untilCause(p, old, "refused");
    expect(leftovers.map(({ kind, name }) => [kind, name])).toEqual([
      ["user", old.user],
      ["role", old.user],
      ["prefix", old.prefix],
    ]);
    await p.api.admin.deletions.retry.mutate({ id: old.id });
    await expect(orphan({ id: old.id, name: "shpo" })).rejects.toThrow("confirm: This is not the cluster's name");
    await expect(p.api.admin.deletions.orphan.mutate({ id: old.id, confirm: "shop", reason: " " })).rejects.toThrow(
      "reason:",
    );

    await orphan(old);
    await untilHealth(p, "local", "Refused");
    expect(await p.sql(`SELECT FROM "Credential" WHERE "clusterId" = $1`, [old.id])).toEqual([]);
    expect(await orphansOf(p, old)).toMatchObject(
      Array(3).fill({ state: "open", waitingFor: "Datastore local refused the connection." }),
    );
    expect((await eventsOf(p, old)).slice(-2)).toMatchObject([
      { type: "cluster.orphaned" },
      { type: "cluster.deleted", data: { orphaned: true } },
    ]);
    expect(await auditedActions(p)).toEqual(expect.arrayContaining(["deletion.retry", "deletion.orphan"]));

    const reusing = createTenant(p, "shop");
    await eventually(async () => {
      const { status } = await p.api.clusters.get.query({ org, name: "shop" });
      expect(status.steps.find(({ state }) => state === "blocked")?.message).toContain(
        "Waiting for a datastore. Datastore local refused",
      );
    });
    await p.etcd.start();
    const reused = await reusing;
    await untilReaped(p);
    expect(await tracesOf(p.etcd, old)).toEqual([]);
    expect(await tracesOf(p.etcd, reused)).toHaveLength(3);
    await remove(p, "shop");
    await untilGone(p, reused);
  });

  it("is orphaned by its policy after the set time", async () => {
    const cluster = await createTenant(p, "policy", { spec: { deletion: { policy: "orphan", orphanAfter: "1h" } } });
    await p.etcd.stop();
    await remove(p, "policy");
    expect((await untilCause(p, cluster, "refused")).orphansAt).not.toBeNull();
    await p.sql(`UPDATE "Cluster" SET "deletionRequestedAt" = now() - interval '1 hour' WHERE id = $1`, [cluster.id]);
    await untilGone(p, cluster);
    expect(await orphansOf(p, cluster)).toMatchObject(
      Array(3).fill({ createdBy: "Airfield", reason: "The deletion policy gave up after 1h (DatastoreRefused)." }),
    );
  });

  it("can be retried and orphaned along with the store's others, and written off", async () => {
    await untilReaped(p);
    const [one, two] = [await createTenant(p, "bulk-1"), await createTenant(p, "bulk-2")];
    await p.etcd.stop();
    for (const cluster of [one, two]) await remove(p, cluster.name).then(() => untilCause(p, cluster, "refused"));
    const { deletions, orphans } = p.api.admin;
    expect((await deletions.retryAll.mutate({ datastore: "local" })).clusterIds).toEqual([one.id, two.id].sort());
    const decision = { datastore: "local", confirm: "local", reason: "The disk failed" };
    expect((await deletions.orphanAll.mutate({ ...decision, clusterIds: [one.id, neighbour.id] })).clusterIds).toEqual([
      one.id,
    ]);
    expect(await orphans.writeOffAll.mutate({ datastore: "local", reason: "Shredded" })).toEqual({ count: 3 });
    expect((await deletions.orphanAll.mutate(decision)).clusterIds).toEqual([two.id]);
    await expect(orphans.retry.mutate({ id: (await orphansOf(p, one))[0]?.id ?? "" })).rejects.toThrow(
      "is written off",
    );

    await p.etcd.start();
    await untilReaped(p);
    expect(await tracesOf(p.etcd, two)).toEqual([]);
    expect(await tracesOf(p.etcd, one)).toHaveLength(3);
    expect((await p.api.admin.datastores.scan.mutate({ datastore: "local" })).items).toHaveLength(3);
  });
});

it("retries a crowd of deletions on a dead store slowly from the start, and ends them when it returns", async () => {
  const { organizationId, labels, spec, templateRevision } = await p.core.store.clusters.get(neighbour.id);
  const local = await p.api.admin.datastores.get.query({ datastore: "local" });
  await p.etcd.stop();
  await untilHealth(p, "local", "Refused");
  await p.core.store.transaction(async (tx) => {
    for (let index = 0; index < 32; index++) {
      const model = { organizationId, labels, spec, templateRevision, preferredDatastore: null, regionId: "local" };
      const id = (await tx.clusters.insert({ ...model, name: `crowd-${index}` })) ?? "";
      await tx.placements.place(id, local.id);
      await tx.clusters.update(id, { deletionRequestedAt: new Date(0) });
    }
  });
  const pauses = `SELECT c.id FROM "Cluster" c JOIN "DeletionAttempt" a ON a."clusterId" = c.id
    WHERE c.name LIKE 'crowd-%' AND c.attempts = 1 AND c."nextReconcileAt" >= a.at + interval '7 seconds'`;
  const slowed = new Set<string>();
  await eventually(async () => {
    for (const { id } of await p.sql<{ id: string }>(pauses)) slowed.add(id);
    return slowed.size === 32;
  });
  await p.etcd.start();
  await eventually(async () => (await p.core.store.deletions.ids()).length === 0);
});

describe("a force-orphan", () => {
  it("ends a deletion while every teardown slot hangs, and purges only after the processes are gone", async () => {
    const clusters = await Promise.all([1, 2, 3, 4, 5].map((number) => createTenant(p, `hang-${number}`)));
    const released = Promise.withResolvers<void>();
    const hanging = new Set<string>();
    onRemove = async (id, epoch) => {
      hanging.add(id);
      await released.promise;
      return p.runtime.remove(id, epoch);
    };
    try {
      for (const { name } of clusters) await remove(p, name);
      await eventually(() => hanging.size === 4);
      for (const cluster of clusters) await orphan(cluster);
      expect((await p.api.admin.deletions.list.query({})).items).toEqual([]);
      const revoked = expect.arrayContaining(["role reaped", "user reaped"]);
      for (const cluster of clusters) await eventually(async () => expect(await statesOf(cluster)).toEqual(revoked));
      for (const cluster of clusters) {
        expect(await statesOf(cluster)).toEqual(expect.arrayContaining(["processes open", "prefix open"]));
        expect(await tracesOf(p.etcd, cluster)).toEqual([`prefix ${cluster.prefix}`]);
      }
    } finally {
      released.resolve();
    }
    await untilReaped(p);
    for (const cluster of clusters) {
      expect([...(await tracesOf(p.etcd, cluster)), ...filesMentioning(p, cluster.id)]).toEqual([]);
      expect((await eventsOf(p, cluster)).filter(({ type }) => type === "cluster.deleted")).toHaveLength(1);
    }
  });

  it("records processes that the runtime cannot remove, with the cause", async () => {
    const cluster = await createTenant(p, "stubborn");
    onRemove = () => Promise.reject(new Error("The disk is read-only."));
    await remove(p, "stubborn");
    await untilCause(p, cluster, "The runtime failed: The disk is read-only.");
    expect(await tracesOf(p.etcd, cluster)).toHaveLength(3);
    await orphan(cluster);
    await eventually(async () =>
      expect((await orphansOf(p, cluster))[1]).toMatchObject({
        kind: "processes",
        waitingFor: "The disk is read-only.",
      }),
    );
    const { id } = (await orphansOf(p, cluster))[1];
    await p.sql(`UPDATE "Orphan" SET "nextAttemptAt" = now() + interval '1 day' WHERE id = $1`, [id]);
    // While it still fails: an attempt may be under way, and a reaped orphan cannot be retried.
    await p.api.admin.orphans.retry.mutate({ id });
    onRemove = undefined;
    await untilReaped(p);
    expect(await p.runtime.list()).not.toContain(cluster.id);
  });
});

describe("with a healthy store, a deletion", () => {
  it("survives a crash after each of its effects", async () => {
    const cluster = await createTenant(p, "crashing");
    const crashed: string[] = [];
    onEffect = (name, id) => {
      if (id !== cluster.id || crashed.includes(name)) return;
      crashed.push(name);
      throw new StaleEpochError("The pass ends here, as it would in a crash.");
    };
    await remove(p, "crashing");
    await untilGone(p, cluster);
    expect(crashed).toEqual(
      expect.arrayContaining([
        "unroute",
        "stopControlPlane",
        "delete datastore user",
        "delete datastore role",
        "placement revoked",
        "purge page",
      ]),
    );
    expect([
      ...(await tracesOf(p.etcd, cluster)),
      ...filesMentioning(p, cluster.id),
      ...(await orphansOf(p, cluster)),
    ]).toEqual([]);
  });

  it("is refused for a protected cluster, also through its organisation", async () => {
    await p.api.orgs.create.mutate({ name: "acme" });
    const plain = await createTenant(p, "plain", { org: "acme" });
    const guarded = await createTenant(p, "guarded", { org: "acme", spec: { deletion: { protected: true } } });
    await expect(p.api.clusters.delete.mutate({ org: "acme", name: "guarded" })).rejects.toThrow(
      "Cluster guarded is protected",
    );
    await expect(p.api.orgs.delete.mutate({ org: "acme" })).rejects.toThrow("Cluster guarded is protected");
    expect((await p.api.admin.deletions.list.query({})).items).toEqual([]);

    await p.api.clusters.update.mutate({ org: "acme", name: "guarded", spec: { deletion: { protected: false } } });
    await p.api.orgs.delete.mutate({ org: "acme" });
    await eventually(async () => (await p.core.store.organizations.findBySlug("acme")) === undefined);
    expect([...(await tracesOf(p.etcd, plain)), ...(await tracesOf(p.etcd, guarded))]).toEqual([]);
  });

  it("retains the data with its key, until an operator releases it", async () => {
    const cluster = await createTenant(p, "kept", { spec: { deletion: { policy: "retain" } } });
    const unseal = (sealed = "") => p.keyring.unseal(sealed, credentialContext(cluster.id, "encryption-key"));
    const key = unseal(
      (await p.core.store.credentials.ofCluster(cluster.id)).find(({ name }) => name === "encryption-key")?.sealedKey,
    );
    await remove(p, "kept");
    await untilGone(p, cluster);
    const [record, ...others] = await p.core.store.orphans.list({ clusterId: cluster.id });
    expect([record?.state, unseal(record?.sealedKey ?? ""), others]).toEqual(["retained", key, []]);

    // Not even a user that comes back gets retained data purged.
    await etcdctl(p.etcd, "user", "add", cluster.user, "--no-password");
    await eventually(async () => expect(await statesOf(cluster)).toEqual(["prefix retained", "user reaped"]));
    expect(await tracesOf(p.etcd, cluster)).toEqual([`prefix ${cluster.prefix}`]);
    expect(JSON.stringify(await p.api.admin.datastores.scan.mutate({ datastore: "local" }))).not.toContain(
      cluster.prefix,
    );

    expect(
      await p.api.admin.orphans.release.mutate({ id: record?.id ?? "", reason: "No longer needed" }),
    ).toMatchObject({ holdsKey: false });
    await untilReaped(p);
    expect(await tracesOf(p.etcd, cluster)).toEqual([]);
  });

  it("is made whole again after a paused worker's late write", async () => {
    const cluster = await createTenant(p, "late");
    await remove(p, "late");
    await untilGone(p, cluster);
    await etcdctl(p.etcd, "put", `${cluster.prefix}late`, "write");
    const local = await p.core.store.datastores.findByName("local");
    // The reaper may take the role away under it.
    if (local)
      await eventually(() => createEtcdTenant(worker.services.datastores.admin(local), tenantNames(cluster.user)));
    await eventually(async () => expect(await tracesOf(p.etcd, cluster)).toEqual([]));
    expect((await orphansOf(p, cluster))[0]).toMatchObject({
      kind: "prefix",
      reason: "It appeared again after its cluster was deleted.",
    });
  });
});

it("names a store that was wiped and replaced, to the living and in the last event", async () => {
  await p.etcd.wipe();
  await eventually(async () => {
    const { status } = await p.api.clusters.get.query({ org, name: "neighbour" });
    expect(status.conditions).toContainEqual(
      expect.objectContaining({ type: "DatastoreReady", reason: "DatastoreReplaced" }),
    );
  });
  await remove(p, "neighbour");
  await untilGone(p, neighbour);
  expect((await eventsOf(p, neighbour)).at(-1)?.data.message).toContain("Datastore local had been wiped or replaced");
});
