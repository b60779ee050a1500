import { eventually } from "@airfield/testkit";
import { expect, it, onTestFinished } from "vitest";
import {
  createTenant,
  etcdctl,
  eventsOf,
  remove,
  startLightPlatform,
  tracesOf,
  untilCause,
  untilGone,
} from "./support.ts";

// Calls to a frozen store end by their deadlines, which keep real time.
it("names a store that does not answer as the cause of a stuck deletion, which finishes when it answers again", async () => {
  const p = await startLightPlatform();
  onTestFinished(() => {
    p.etcd.thaw();
    return p.close();
  });
  p.startWorker({ runtime: p.runtime });
  const [cluster, neighbour] = await Promise.all([createTenant(p, "shop"), createTenant(p, "neighbour")]);
  p.etcd.freeze();
  await remove(p, "shop");
  const health = async () => (await p.api.admin.datastores.get.query({ datastore: "local" })).health;
  await eventually(async () => expect((await health()).cause?.code).toBe("TimedOut"));
  await eventually(async () => (await untilCause(p, cluster, "timed out")).stuckSince !== null);
  const reason = "DatastoreTimedOut";
  expect((await remove(p, "shop")).status.conditions).toContainEqual(
    expect.objectContaining({ type: "Deleted", reason, message: expect.stringContaining("timed out") }),
  );
  const { history } = await p.api.admin.deletions.get.query({ id: cluster.id });
  expect(history[0]).toMatchObject({ reason, step: "takeFinalBackup" });

  p.etcd.thaw();
  await untilGone(p, cluster);
  expect(await tracesOf(p.etcd, cluster)).toEqual([]);
  expect(await etcdctl(p.etcd, "get", neighbour.prefix, "--prefix")).toEqual([`${neighbour.prefix}data`, "neighbour"]);
  expect((await eventsOf(p, cluster)).map(({ type }) => type).filter((type) => type.includes("delet"))).toEqual([
    "cluster.deletion_requested",
    "cluster.deletion_stuck",
    "cluster.deleted",
  ]);
});
