import { issueCertificate } from "@airfield/pki";
import { checkDatastore, registerEmbeddedDatastore } from "@airfield/reconciler";
import { eventually, freePort, startEtcd, type TestPlatform } from "@airfield/testkit";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { RunningWorker } from "../../src/worker.ts";
import {
  auditedActions,
  createTenant,
  type Etcd,
  etcdctl,
  inStore,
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
let east: Etcd;
let open: Etcd;
let stores: TestPlatform["api"]["admin"]["datastores"];
const datastore = "east";

async function adminNamed(commonName: string) {
  const signer = { certificate: east.connection.signerCertificate, privateKey: east.connection.signerKey };
  const profile = { commonName, organizations: [], usages: ["client" as const], names: [], lifetimeSeconds: 3600 };
  const { certificate, privateKey } = await issueCertificate({ profile, signer, now: new Date() });
  return { adminCertificate: certificate, adminKey: privateKey };
}

async function untilWaiting(name: string, why: string) {
  await eventually(async () => {
    const { status } = await p.api.clusters.get.query({ org, name });
    expect(status.steps.find(({ state }) => state === "blocked")?.message).toContain(why);
  });
}

beforeAll(async () => {
  [p, east, open] = await Promise.all([startLightPlatform(), startEtcd(), startEtcd({ auth: false })]);
  worker = p.startWorker({ runtime: p.runtime });
  stores = p.api.admin.datastores;
  await eventually(async () => (await stores.get.query({ datastore: "local" })).health.version !== null);
});
afterAll(() => Promise.all([p.close(), east.close(), open.close()]));

describe("adding a datastore", () => {
  it("refuses what does not work, names the field, and saves nothing", async () => {
    const other = p.etcd.connection;
    const refusals: [object, RegExp][] = [
      [open.connection, /^endpoints: Datastore east has authentication turned off/],
      [{ endpoints: [`127.0.0.1:${await freePort()}`] }, /^endpoints: Datastore east refused the connection/],
      [{ endpoints: ["http://127.0.0.1:1"] }, /^endpoints\[0\]: .* has no TLS/],
      [{ caCertificate: other.caCertificate }, /^caCertificate: .*not from the given CA/],
      [{ caCertificate: "nonsense" }, /^caCertificate: Holds no certificate/],
      [{ adminKey: other.adminKey }, /^adminKey: Does not belong/],
      [
        { adminCertificate: other.adminCertificate, adminKey: other.adminKey },
        /^adminCertificate: .*does not accept the client certificate/,
      ],
      [await adminNamed("nobody"), /^adminCertificate: Datastore east denied access/],
      [{ signerKey: other.signerKey }, /^signerKey: The key does not belong/],
      [
        { signerCertificate: other.signerCertificate, signerKey: other.signerKey },
        /^signerCertificate: .*does not trust/,
      ],
      [other, /^endpoints: This etcd is already here as datastore local/],
      [{ name: "local" }, /^name: A datastore named local exists/],
    ];
    for (const [change, message] of refusals) {
      await expect(stores.add.mutate({ name: datastore, ...east.connection, ...change })).rejects.toThrow(message);
    }
    expect((await stores.list.query()).items.map(({ name }) => name)).toEqual(["local"]);
    expect(await etcdctl(open, "get", "", "--prefix")).toEqual([]);
  });

  it("proves it with a probe tenant that leaves nothing, seals its keys, and warns of what it saw", async () => {
    const added = await stores.add.mutate({
      name: datastore,
      ...east.connection,
      caCertificate: east.connection.caCertificate + east.connection.adminKey,
    });
    expect(added).toMatchObject({
      healthy: true,
      closedBecause: null,
      health: { quotaBytes: 8 * 1024 ** 3, members: [{ leader: true }] },
    });
    expect(added.warnings).toEqual([
      expect.stringContaining("3.4.16 has known authorisation flaws"),
      expect.stringContaining("No auto-compaction"),
    ]);
    expect(await inStore(east)).toEqual([]);
    expect(JSON.stringify(await p.sql(`SELECT * FROM "Datastore"`))).not.toContain("PRIVATE KEY");

    await etcdctl(east, "compact", "2");
    await eventually(async () => expect((await stores.get.query({ datastore })).warnings).toHaveLength(1));
  });

  it("is for operators alone", async () => {
    const { token } = await p.api.apiKeys.create.mutate({ org, name: "ci", role: "admin" });
    const { admin } = p.clientFor(token);
    const calls = [
      admin.datastores.add.mutate({ name: "mine", ...east.connection }),
      admin.datastores.remove.mutate({ datastore }),
      admin.deletions.list.query({}),
      admin.deletions.orphan.mutate({ id: "any", confirm: "any", reason: "any" }),
      admin.orphans.writeOff.mutate({ id: "any", reason: "any" }),
      admin.overview.query(),
      admin.queues.query(),
    ];
    for (const outcome of await Promise.allSettled(calls))
      expect(outcome).toMatchObject({ reason: { data: { httpStatus: 403 } } });
  });
});

it("writes nothing, in Postgres or etcd, for a check that finds nothing new", async () => {
  const state = async () => [
    await p.sql(`SELECT xmin::text FROM "Datastore" ORDER BY id`),
    await etcdctl(east, "get", "any", "-w", "json"),
  ];
  const before = await state();
  for (const id of await p.core.store.datastores.ids()) {
    for (const thorough of [true, false]) expect(await checkDatastore(worker.services, id, thorough)).toBe(false);
  }
  expect(await state()).toEqual(before);
  expect(await p.api.admin.queues.query()).toMatchObject({
    problem: null,
    workers: [{ name: worker.services.workerName }],
  });
});

describe("a new cluster", () => {
  it("waits, saying why, until a store has room, and never overfills one", async () => {
    await stores.cordon.mutate({ datastore: "local" });
    await stores.limit.mutate({ datastore, maxTenants: 1 });
    const both = ["one", "two"].map((name) => createTenant(p, name, { etcd: east }));
    const first = await Promise.race(both);
    await untilWaiting(
      first.name === "one" ? "two" : "one",
      "Datastore east is at its limit of tenants. Datastore local is cordoned.",
    );
    await remove(p, first.name);
    expect(await Promise.all(both)).toMatchObject([{ datastore }, { datastore }]);
    await Promise.all(
      (await p.api.clusters.list.query({ org })).items.map((cluster) =>
        remove(p, cluster.name).then(() => untilGone(p, cluster)),
      ),
    );
    await stores.limit.mutate({ datastore, maxTenants: null });
  });

  it("goes to the store that it asked for, once that takes clusters", async () => {
    const { id } = await p.api.clusters.create.mutate({ org, name: "model" });
    const model = await p.core.store.clusters.get(id);
    const { organizationId, labels, spec, templateRevision } = model;
    const wishing = await p.core.store.clusters.insert({
      organizationId,
      labels,
      spec,
      templateRevision,
      name: "wishing",
      preferredDatastore: "local",
      regionId: "local",
    });
    await untilWaiting("wishing", "Waiting for a datastore. Datastore local is cordoned.");
    await stores.uncordon.mutate({ datastore: "local" });
    await eventually(async () =>
      expect((await p.core.store.placements.activeFor(wishing ?? ""))?.datastore.name).toBe("local"),
    );
    await stores.cordon.mutate({ datastore: "local" });
    for (const cluster of [model, { id: wishing ?? "", name: "wishing" }])
      await remove(p, cluster.name).then(() => untilGone(p, cluster));
  });
});

describe("credentials", () => {
  it("that were revoked hold up a deletion, which names that and finishes once they are replaced", async () => {
    await etcdctl(east, "user", "add", "airfield", "--no-password");
    await etcdctl(east, "user", "grant-role", "airfield", "root");
    await stores.replaceCredentials.mutate({ datastore, ...(await adminNamed("airfield")) });
    const [cluster, neighbour] = [
      await createTenant(p, "revoked", { etcd: east }),
      await createTenant(p, "neighbour", { etcd: east }),
    ];
    expect((await stores.scan.mutate({ datastore })).items).toEqual([]);
    await etcdctl(east, "user", "delete", "airfield");
    await remove(p, "revoked");
    await untilCause(p, cluster, "Datastore east denied access to the admin certificate");
    await untilHealth(p, datastore, "Denied");

    const { adminCertificate, adminKey } = east.connection;
    await expect(stores.replaceCredentials.mutate({ datastore, adminCertificate })).rejects.toThrow(
      "adminKey: Is missing",
    );
    await stores.replaceCredentials.mutate({ datastore, adminCertificate, adminKey });
    await untilGone(p, cluster);
    expect(await tracesOf(east, cluster)).toEqual([]);
    expect(await etcdctl(east, "get", neighbour.prefix, "--prefix")).toEqual([`${neighbour.prefix}data`, "neighbour"]);
  });

  it("for another etcd are only taken when the operator says that it was replaced", async () => {
    const spare = await startEtcd();
    try {
      await expect(stores.replaceCredentials.mutate({ datastore, ...spare.connection })).rejects.toThrow(
        "replaced: This is not the etcd that east was",
      );
      const deleted = await createTenant(p, "meanwhile", { etcd: east });
      expect(
        (await stores.replaceCredentials.mutate({ datastore, ...spare.connection, replaced: true })).health.replacedAt,
      ).not.toBeNull();
      await remove(p, "meanwhile");
      await untilGone(p, deleted);

      // The first one returns, with everything that was deleted in its absence.
      expect(await tracesOf(east, deleted)).toHaveLength(3);
      await stores.replaceCredentials.mutate({ datastore, ...east.connection, replaced: true });
      await eventually(async () => expect(await tracesOf(east, deleted)).toEqual([]));
    } finally {
      await spare.close();
    }
  });
});

it("reports what nobody owns, and deletes only what it is told to", async () => {
  const [{ prefix: owned = "" } = {}] = (await stores.get.query({ datastore })).clusters;
  for (const key of ["/stray/a", "/stray/b", "/other/a"]) await etcdctl(east, "put", key, "x");
  await etcdctl(east, "user", "add", "stray", "--no-password");
  await etcdctl(east, "role", "add", "stray");
  const { items } = await stores.scan.mutate({ datastore });
  expect(items.map(({ kind, name, keys }) => `${kind} ${name} ${keys}`)).toEqual([
    "user stray null",
    "role stray null",
    "prefix /other/ 1",
    "prefix /stray/ 2",
  ]);

  const reason = "Left by a restore";
  for (const item of [
    { kind: "prefix", name: owned },
    { kind: "prefix", name: "/" },
    { kind: "user", name: "root" },
  ] as const) {
    await expect(stores.deleteUnowned.mutate({ datastore, reason, items: [item] })).rejects.toThrow(
      "is not there, or has an owner",
    );
  }
  await stores.deleteUnowned.mutate({
    datastore,
    reason,
    items: items.filter(({ name }) => name.includes("stray")).map(({ kind, name }) => ({ kind, name })),
  });
  await untilReaped(p);
  expect((await inStore(east)).filter((thing) => !thing.includes(owned.slice(1, -1)))).toEqual(["prefix /other/"]);
});

describe("removing a datastore", () => {
  it("that is in use lists its clusters; declared lost, it blocks nothing and keeps its orphans", async () => {
    const cluster = await createTenant(p, "doomed", { etcd: east });
    await east.stop();
    await remove(p, "doomed");
    await untilCause(p, cluster, "refused");
    await expect(stores.remove.mutate({ datastore })).rejects.toThrow(
      /default\/doomed, default\/neighbour\. .*declare it lost/,
    );

    const lost = await stores.remove.mutate({ datastore, lost: true });
    await untilGone(p, cluster);
    await untilGone(p, await remove(p, "neighbour"));
    expect(await orphansOf(p, cluster)).toMatchObject(
      Array(3).fill({ state: "open", reason: "Its datastore was declared lost." }),
    );
    await expect(stores.remove.mutate({ datastore })).rejects.toThrow(
      "Have its orphans (6) reaped, or write them off.",
    );

    await etcdctl(open, "user", "add", "root", "--no-password");
    await etcdctl(open, "auth", "enable");
    await stores.add.mutate({ name: datastore, ...open.connection });
    await expect(stores.uncordon.mutate({ datastore: lost.id })).rejects.toThrow("has taken the name");

    await east.start();
    await untilReaped(p);
    expect(await inStore(east)).toEqual(["prefix /other/"]);
    expect((await stores.remove.mutate({ datastore: lost.id })).state).toBe("removed");
    expect((await orphansOf(p, cluster))[0]).toMatchObject({ state: "reaped", datastore: { name: datastore } });
  });

  it("notices a store whose authentication was turned off, and gives it no clusters", async () => {
    await etcdctl(open, "auth", "disable");
    await untilHealth(p, datastore, "AuthenticationOff");
    await p.api.clusters.create.mutate({ org, name: "homeless" });
    await untilWaiting("homeless", "has authentication turned off");
  });

  it("keeps the embedded one away at the next start, and destroys its keys", async () => {
    await stores.remove.mutate({ datastore: "local" });
    await registerEmbeddedDatastore(p.core, {
      name: "local",
      ...p.etcd.connection,
      endpoints: ["https://127.0.0.1:1"],
    });
    expect((await stores.list.query()).items.map(({ name }) => name)).toEqual([datastore]);
    expect(await p.core.store.datastores.findEmbedded()).toMatchObject({ sealedAdminKey: "", sealedSignerKey: "" });
    const verbs = [
      "add",
      "cordon",
      "uncordon",
      "limit",
      "replace_credentials",
      "scan",
      "delete_unowned",
      "declare_lost",
      "remove",
    ];
    expect(await auditedActions(p)).toEqual(expect.arrayContaining(verbs.map((verb) => `datastore.${verb}`)));
  });
});
