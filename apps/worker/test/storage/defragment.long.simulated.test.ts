import { randomBytes } from "node:crypto";
import { mebibyte } from "@airfield/domain";
import { clearSpaceAlarms, defragmentMember, EtcdClient, readMemberSpace } from "@airfield/etcd";
import { startEtcdCluster } from "@airfield/testkit";
import { startSimulation } from "@airfield/testkit/simulation";
import { afterAll, afterEach, beforeAll, beforeEach, expect, it, onTestFinished } from "vitest";

const datastore = "trio";
let sim;
let etcd;
let admin;

const runs = async () => (await sim.api.admin.datastores.defragmentations.query({ datastore })).items;
const spaces = () => Promise.all(etcd.connection.endpoints.map((endpoint) => readMemberSpace(admin, endpoint)));
const put = (key, value) => admin.call((client) => client.put(key).value(value).exec());
const request = () => sim.api.admin.datastores.defragment.mutate({ datastore });

/** Writes up to `mebibytes`, and says whether the store ran out of space. */
async function fill(mebibytes) {
  // Larger values leave more slack in the file.
  const value = randomBytes(mebibyte / 16);
  let outOfSpace = false;
  for (let count = 0; count < mebibytes * 16 && !outOfSpace; count++) {
    outOfSpace = await put("bulk", value).then(
      () => false,
      (error) => error.cause.code === "NoSpace" || Promise.reject(error),
    );
  }
  return outOfSpace;
}

/** Leaves what was written as free space in every member's file. */
async function discard() {
  const { header } = await admin.call((client) => client.delete().key("bulk").exec());
  await admin.call((client) => client.kv.compact({ revision: header.revision, physical: true }));
}

beforeAll(async () => {
  etcd = await startEtcdCluster(3, { "quota-backend-bytes": String(24 * mebibyte), "election-timeout": "5000" });
  const { endpoints, caCertificate, adminCertificate, adminKey } = etcd.connection;
  admin = new EtcdClient({ endpoints, caCertificate, client: { certificate: adminCertificate, privateKey: adminKey } });
});
afterAll(async () => {
  admin?.close();
  await etcd?.close();
});
beforeEach(async () => {
  sim = await startSimulation({ settings: { AIRFIELD_DEFRAGMENT_ABOVE: "never" } });
  await sim.api.admin.datastores.add.mutate({ name: datastore, ...etcd.connection });
});
afterEach(() => sim.close());

it("does one member at a time with the leader last, across a worker's crash and beside a second worker", async () => {
  await fill(8);
  await discard();
  const leader = (await spaces()).find((member) => member.leader).name;
  const { id } = await request();
  expect((await request()).id).toBe(id);
  sim.crashAfter(/defragment a member/);
  await sim.settle();
  expect(await runs()).toMatchObject([{ state: "running", members: [expect.anything()] }]);

  const [first, second] = [sim.startWorker(), sim.startWorker()];
  const doneBy = [];
  sim.onEffect(async (effect, _, worker) => {
    if (effect !== "defragment a member") return;
    doneBy.push(worker);
    await put("meanwhile", "written");
    if (worker !== first) return;
    second.runner.checkDue({ pausesUpToMs: 5000 });
    await second.idle();
  });
  await sim.advance("11s");
  const [{ state, members }] = await runs();
  expect(state).toBe("done");
  expect(doneBy.map((worker) => worker === first)).toEqual([true, true]);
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
  onTestFinished(() => etcd.members[follower].start());
  await request();
  await sim.settle();
  expect(await runs()).toMatchObject([
    { state: "failed", members: [], message: expect.stringContaining(etcd.connection.endpoints[follower]) },
  ]);
});

it("starts by itself on a store that ran out of space, and makes it writable again", async () => {
  await sim.stopWorkers();
  expect(await fill(100)).toBe(true);
  await discard();
  await expect(put("after", "all")).rejects.toThrow();
  sim.startWorker({ settings: { ...sim.workerOptions.settings, AIRFIELD_DEFRAGMENT_ABOVE: 4 * mebibyte } });
  await sim.advance("1m");
  expect(await runs()).toMatchObject([{ state: "done", requestedBy: "Airfield" }]);
  await put("after", "all");
  expect((await sim.api.admin.datastores.get.query({ datastore })).healthy).toBe(true);
});

it("tries every ten minutes on a store that is out of space, even if etcd reports nothing free", async () => {
  await sim.stopWorkers();
  // Filling leaves some slack in the file. With that filled too, no run can give the store room.
  do {
    await clearSpaceAlarms(admin);
    expect(await fill(100)).toBe(true);
    for (const endpoint of etcd.connection.endpoints) await defragmentMember(admin, endpoint);
  } while ((await spaces()).some(({ sizeBytes }) => sizeBytes < 22 * mebibyte));
  sim.startWorker({ settings: { ...sim.workerOptions.settings, AIRFIELD_DEFRAGMENT_ABOVE: 100 * mebibyte } });
  await sim.advance("9m", { every: "3m" });
  expect(await runs()).toMatchObject([{ state: "done" }]);
  await expect(put("after", "all")).rejects.toThrow();
  await discard();
  await sim.advance("2m");
  await put("after", "all");
});
