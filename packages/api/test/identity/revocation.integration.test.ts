import { eventually, kubectl, startPlatform, type TestPlatform, tenantClient } from "@airfield/testkit";
import { addPerson } from "@airfield/testkit/identity";
import { callerOf, startTraffic } from "@airfield/testkit/runtime-contract";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { statusOf } from "./support.ts";

const org = "default";
const cluster = { org, name: "shop" };

let p: TestPlatform;
beforeAll(async () => {
  p = await startPlatform();
});
afterAll(() => p?.close());

describe("an issued kubeconfig", () => {
  beforeAll(async () => {
    await p.api.clusters.create.mutate(cluster);
    await p.ready(cluster.name);
  });

  const listPods = (kubeconfig) => tenantClient(kubeconfig).send("GET", "/api/v1/namespaces/default/pods");
  const works = async (kubeconfig) => (await listPods(kubeconfig)).status === 200;
  const refused = (kubeconfig) => eventually(async () => (await listPods(kubeconfig)).body.includes("revoked"));

  async function fetched(api, role) {
    const { kubeconfig } = await api.clusters.kubeconfig.mutate({ ...cluster, role });
    await eventually(() => works(kubeconfig));
    return kubeconfig;
  }

  it("loses its open watch before the revocation is reported in force, and other clients lose no request", async () => {
    const key = await p.api.apiKeys.create.mutate({ org, name: "watcher", role: "member" });
    const [kubeconfig, other] = await Promise.all([fetched(p.clientFor(key.token)), fetched(p.api)]);
    const secrets = "/api/v1/namespaces/default/secrets";
    const create = (name) => tenantClient(other).send("POST", secrets, { metadata: { name } });
    const watch = await tenantClient(kubeconfig).watch(secrets);
    await create("before");
    await eventually(() => watch.received.includes('"before"'));
    const stopTraffic = startTraffic(callerOf(other));

    const { pendingRevocations } = await p.api.apiKeys.revoke.mutate({ org, id: key.id });
    expect(pendingRevocations).toMatchObject([{ cluster: "shop", subject: "apikey:watcher", state: "pending" }]);
    const { stdout } = await p.cli("revocation list --wait");
    expect(stdout).toMatch(/default\/shop +kubeconfigs +apikey:watcher .* In force/);

    expect((await create("after")).status).toBe(201);
    expect(watch).toEqual({ ended: true, received: expect.not.stringContaining('"after"') });
    expect(await stopTraffic()).toMatchObject({ failures: [] });
    await refused(kubeconfig);
  });

  it("stops when its holder is removed, also after they are let in again", async () => {
    const [person, colleague] = await Promise.all([1, 2].map(() => addPerson(p, { role: "member" })));
    const [old, kept] = await Promise.all([fetched(person.api), fetched(colleague.api)]);
    await p.api.members.remove.mutate({ org, member: person.id });
    await refused(old);
    const { url } = await p.api.invitations.create.mutate({ org, email: person.email });
    await person.api.invitations.accept.mutate({ token: new URL(url).hash.slice(1) });
    await fetched(person.api);
    expect([await works(old), await works(kept)]).toEqual([false, true]);
  });

  it("stops being admin when its holder becomes a viewer", async () => {
    const person = await addPerson(p, { role: "admin" });
    const [admin, viewer] = await Promise.all([fetched(person.api, "admin"), fetched(person.api, "viewer")]);
    await p.api.members.setRole.mutate({ org, member: person.id, role: "member" });
    expect(
      await p.sql(`SELECT id FROM "KubeconfigGrant" WHERE "actorId" = $1 AND "revokedAt" IS NOT NULL`, [person.id]),
    ).toEqual([]);
    await p.api.members.setRole.mutate({ org, member: person.id, role: "viewer" });
    await refused(admin);
    expect(await works(viewer)).toBe(true);
  });

  it("stops with the key that fetched it, and never outlives it", async () => {
    const key = await p.api.apiKeys.create.mutate({ org, name: "deploy", role: "member", expiresIn: "10m" });
    const { expiresAt } = await p.clientFor(key.token).clusters.kubeconfig.mutate({ ...cluster, ttl: "24h" });
    expect(Date.parse(expiresAt)).toBeLessThanOrEqual(Date.parse(key.expiresAt));
    const kubeconfig = await fetched(p.clientFor(key.token));
    await p.api.apiKeys.revoke.mutate({ org, id: key.id });
    await refused(kubeconfig);
  });

  it("stops with the personal token that fetched it, and no other does", async () => {
    const person = await addPerson(p, { role: "member" });
    const laptop = await person.api.tokens.create.mutate({ name: "laptop" });
    const [lost, kept] = await Promise.all([fetched(p.clientFor(laptop.token)), fetched(person.api)]);
    await person.api.tokens.revoke.mutate({ id: "laptop" });
    await refused(lost);
    expect(await works(kept)).toBe(true);
  });

  it("is told why it is refused: when revoked, also with no worker, and when its cluster is asleep or suspended", async () => {
    const person = await addPerson(p, { role: "member" });
    const [revoked, kept] = await Promise.all([fetched(person.api), fetched(p.api)]);
    const getsFrom = (kubeconfig, status, reason) =>
      eventually(async () =>
        expect(await listPods(kubeconfig)).toEqual({ status, body: expect.stringContaining(reason) }),
      );
    await p.api.members.remove.mutate({ org, member: person.id });
    await getsFrom(revoked, 403, "Airfield has revoked this kubeconfig");
    expect((await kubectl(revoked, ["get", "pods"])).stderr).toContain("Airfield has revoked this kubeconfig");

    await p.stopWorkers();
    // An answer to the same question is kept for a while.
    expect(await tenantClient(revoked).send("GET", "/api/v1/nodes")).toEqual({
      status: 500,
      body: expect.stringContaining("Airfield has revoked this kubeconfig"),
    });
    expect(await works(kept)).toBe(true);
    p.startWorker();

    await p.api.clusters.sleep.mutate(cluster);
    await getsFrom(kept, 503, "Cluster shop is asleep");
    expect((await kubectl(kept, ["get", "pods"])).stderr).toContain("Cluster shop is asleep");
    await p.api.admin.orgs.suspend.mutate({ org, reason: "Unpaid." });
    await getsFrom(kept, 403, "its organisation is suspended");
    expect((await listPods(kept)).body).not.toContain("Unpaid");
    await p.api.admin.orgs.resume.mutate({ org });
    await p.api.clusters.wake.mutate(cluster);
    await p.ready(cluster.name);
  });

  it("does not slip past a removal that has not yet committed", async () => {
    const person = await addPerson(p, { role: "member" });
    const { id: organizationId } = await p.api.orgs.get.query({ org });
    let status: Promise<number> | undefined;
    let answered = false;
    await p.core.store.transaction(async (tx) => {
      await tx.members.remove(organizationId, person.id);
      await tx.grants.revoke({ actorId: person.id });
      status = statusOf(person.api.clusters.kubeconfig.mutate(cluster)).finally(() => {
        answered = true;
      });
      const waiting = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
      await eventually(async () => answered || (await p.sql(waiting)).length > 0);
    });
    expect(await status).toBe(404);
  });
});
