import { randomBytes } from "node:crypto";
import { mebibyte } from "@airfield/domain";
import { EtcdClient, readMemberSpace } from "@airfield/etcd";
import { eventually, startEtcdCluster, startPlatform } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it } from "vitest";
import { spawnWorker } from "../support.ts";

const datastore = "trio";
let platform;
let etcd;
let admin;

const runs = async () => (await platform.api.admin.datastores.defragmentations.query({ datastore })).items;
const spaces = () => Promise.all(etcd.connection.endpoints.map((endpoint) => readMemberSpace(admin, endpoint)));
const put = (key, value) => admin.call((client) => client.put(key).value(value).exec());
const request = () => platform.api.admin.datastores.defragment.mutate({ datastore });
const ended = (id) => eventually(async () => (await runs()).find((run) => run.id === id && run.finishedAt) ?? false);

/** Writes up to `mebibytes`, and leaves them as free space in every member's file. */
async function fragment(mebibytes) {
  const value = randomBytes(mebibyte);
  let outOfSpace = false;
  for (let count = 0; count < mebibytes && !outOfSpace; count++) {
    outOfSpace = await put("bulk", value).then(
      () => false,
      (error) => error.cause.code === "NoSpace" || Promise.reject(error),
    );
  }
  const { header } = await admin.call((client) => client.delete().key("bulk").exec());
  await admin.call((client) => client.kv.compact({ revision: header.revision, physical: true }));
  return outOfSpace;
}

beforeAll(async () => {
  const settings = { AIRFIELD_DEFRAGMENT_ABOVE: "never", AIRFIELD_LEASE_DURATION: "1m" };
  [platform, etcd] = await Promise.all([
    startPlatform({ settings }),
    startEtcdCluster(3, { "quota-backend-bytes": String(24 * mebibyte), "election-timeout": "5000" }),
  ]);
  const { endpoints, caCertificate, adminCertificate, adminKey } = etcd.connection;
  admin = new EtcdClient({ endpoints, caCertificate, client: { certificate: adminCertificate, privateKey: adminKey } });
  await platform.api.admin.datastores.add.mutate({ name: datastore, ...etcd.connection });
});
afterAll(async () => {
  admin?.close();
  await platform?.close();
  await etcd?.close();
});

it("does one member at a time with the leader last, across a worker's crash and beside a second worker", async () => {
  await platform.stopWorkers();
  await fragment(8);
  const leader = (await spaces()).find((member) => member.leader).name;
  const { id } = await request();
  expect((await request()).id).toBe(id);
  // Only its lease is short: a takeover between the live workers would do a member twice.
  const environment = { AIRFIELD_LEASE_DURATION: "3s" };
  await spawnWorker(platform, { dieAfter: "defragment a member", environment }).died;
  expect(await runs()).toMatchObject([{ state: "running", members: [expect.anything()] }]);

  platform.startWorker();
  platform.startWorker();
  const { state, members } = await eventually(async () => {
    await put("meanwhile", "written");
    return (await runs()).find(({ finishedAt }) => finishedAt) ?? false;
  });
  expect(state).toBe("done");
  expect(members.map(({ name }) => name).sort()).toEqual(["m0", "m1", "m2"]);
  expect(members.at(-1).name).toBe(leader);
  const times = members.flatMap(({ startedAt, finishedAt }) => [startedAt, finishedAt]);
  expect(times).toEqual(times.toSorted());
  for (const { beforeBytes } of members) expect(beforeBytes).toBeGreaterThan(7 * mebibyte);
  for (const { sizeBytes } of await spaces()) expect(sizeBytes).toBeLessThan(mebibyte);
});

it("takes no member out of service while another is down", async () => {
  const follower = (await spaces()).findIndex(({ leader }) => !leader);
  await etcd.members[follower].stop();
  const run = await ended((await request()).id);
  await etcd.members[follower].start();
  expect(run).toMatchObject({ state: "failed", members: [] });
  expect(run.message).toContain(etcd.connection.endpoints[follower]);
});

it("starts by itself on a store that ran out of space, and makes it writable again", async () => {
  await platform.stopWorkers();
  expect(await fragment(100)).toBe(true);
  await expect(put("after", "all")).rejects.toThrow();
  const automatic = { AIRFIELD_DEFRAGMENT_ABOVE: 4 * mebibyte, AIRFIELD_DEFRAGMENT_CHECK_INTERVAL: 1 };
  platform.startWorker({ settings: { ...platform.workerOptions.settings, ...automatic } });
  await eventually(async () => expect((await runs())[0]).toMatchObject({ state: "done", requestedBy: "Airfield" }));
  await put("after", "all");
  await eventually(async () => (await platform.api.admin.datastores.get.query({ datastore })).healthy);
});
