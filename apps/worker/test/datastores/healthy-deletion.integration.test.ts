import { eventually, startPlatform, type TestPlatform, tenantClient } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it } from "vitest";
import { etcdctl, eventsOf, filesMentioning, inStore, org, processesMentioning, remove, untilGone } from "./support.ts";

let p: TestPlatform;
beforeAll(async () => {
  p = await startPlatform({ worker: false });
});
afterAll(() => p.close());

it("leaves no process, key, user, role, file or secret of a real control plane, and purges only once it has stopped", async () => {
  const atPurge: string[][] = [];
  p.startWorker({
    async afterEffect(name, id) {
      if (name === "delete datastore user" || name === "purge page") atPurge.push(processesMentioning(id));
    },
  });
  await etcdctl(p.etcd, "put", "/neighbour/key", "kept");
  await p.api.clusters.create.mutate({ org, name: "shop" });
  const cluster = await p.ready("shop");
  const tenant = tenantClient((await p.api.clusters.kubeconfig.mutate({ org, name: "shop" })).kubeconfig);
  expect((await tenant.send("POST", "/api/v1/namespaces/default/secrets", { metadata: { name: "one" } })).status).toBe(
    201,
  );
  expect(processesMentioning(cluster.id)).toHaveLength(3);
  expect(filesMentioning(p, cluster.id)).not.toEqual([]);
  expect(await inStore(p.etcd)).toHaveLength(4);

  expect((await remove(p, "shop")).status.phase).toBe("Deleting");
  await untilGone(p, cluster);

  expect(atPurge).toEqual([[], []]);
  expect(filesMentioning(p, cluster.id)).toEqual([]);
  expect(await inStore(p.etcd)).toEqual(["prefix /neighbour/"]);
  for (const table of ["Credential", "KubeconfigGrant", "Placement", "Hostname", "Lease", "Orphan"]) {
    expect(await p.sql(`SELECT * FROM "${table}"`), table).toEqual([]);
  }
  expect((await eventsOf(p, cluster)).map(({ type }) => type).slice(-3)).toEqual([
    "cluster.deletion_requested",
    "backup.completed",
    "cluster.deleted",
  ]);
  await eventually(() => expect(tenant.send("GET", "/readyz")).rejects.toThrow());
});
