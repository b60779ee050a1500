import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { mebibyte } from "@airfield/domain";
import { EtcdClient } from "@airfield/etcd";
import { eventually } from "@airfield/testkit";
import { simulate } from "@airfield/testkit/simulation";
import { expect, it, onTestFinished } from "vitest";
import { org } from "../support.ts";

/** An endpoint whose answers arrive at about 3 MB a second, as from a busy machine. */
async function slowed(endpoint) {
  async function* trickle(chunks) {
    for await (const chunk of chunks) yield await sleep(chunk.length / 3000, chunk);
  }
  const server = createServer((client) => {
    const upstream = connect(Number(new URL(endpoint).port), "127.0.0.1");
    pipeline(client, upstream).catch(() => {});
    pipeline(upstream, trickle, client).catch(() => {});
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `https://127.0.0.1:${server.address().port}`;
}

it("holds the quota, and takes a backup, when a page of the data is too slow to arrive in time", {
  timeout: 240_000,
}, async () => {
  const sim = await simulate();
  const { admin, backups, clusters } = sim.api;
  const { connection } = await sim.addEtcd();
  await admin.datastores.add.mutate({
    ...connection,
    name: "slow",
    endpoints: [await slowed(connection.endpoints[0])],
  });
  await admin.datastores.cordon.mutate({ datastore: "local" });
  await admin.plans.create.mutate({ name: "small", limits: { storageBytes: 8 * mebibyte } });
  await admin.orgs.setPlan.mutate({ org, plan: "small" });
  const { name } = await clusters.create.mutate({ org, name: "shop" });
  const { prefix } = (await sim.ready(name)).status.datastore;

  await sim.stopWorkers();
  const client = { certificate: connection.adminCertificate, privateKey: connection.adminKey };
  const direct = new EtcdClient({ ...connection, client });
  onTestFinished(() => direct.close());
  for (let index = 0; index < 16; index++) {
    await direct.call((etcd) => etcd.put(`${prefix}big/${index}`).value(randomBytes(mebibyte)).exec());
  }
  sim.startWorker();
  const soon = (check) => eventually(() => sim.advance("4s").then(check), { timeoutMs: 60_000 });
  await soon(async () => expect(await clusters.storage.query({ org, name })).toMatchObject({ state: "full" }));
  const { id } = await backups.create.mutate({ org, name });
  await soon(async () => expect(await backups.get.query({ org, id })).toMatchObject({ state: "completed" }));
});
