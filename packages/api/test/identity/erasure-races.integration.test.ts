import { addSeconds } from "@airfield/domain";
import { eraseCluster } from "@airfield/reconciler/changes";
import { startWeb, type TestWeb, untilLockIsAwaited } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it } from "vitest";
import { newOrg, statusOf } from "./support.ts";

let p: TestWeb;
beforeAll(async () => {
  p = await startWeb();
});
afterAll(() => p?.close());

/** The only cluster of a new organisation, as a row that looks as if it had been Ready. */
async function lastCluster() {
  const ref = { org: await newOrg(p), name: "last" };
  const { id } = await p.api.clusters.create.mutate(ref);
  const { status } = await p.core.store.clusters.get(id);
  const endpoints = { endpoint: "https://127.0.0.1:1", directEndpoint: "https://127.0.0.1:1" };
  const now = new Date();
  await p.core.store.clusters.update(id, {
    keysCreatedAt: now,
    firstReadyAt: now,
    status: { ...status, ...endpoints },
  });
  return { ref, id };
}

/** Erases the cluster and its organisation while `request` waits for them, and gives the request's status. */
async function duringErasure(id: string, request: () => Promise<unknown>) {
  const [status] = await p.core.store.transaction(async (tx) => {
    const { organizationId } = await tx.clusters.get(id);
    await tx.organizations.lock(organizationId);
    const cluster = await tx.clusters.lock(id);
    const answered = statusOf(request());
    await untilLockIsAwaited(p.environment.AIRFIELD_DATABASE_URL);
    await tx.organizations.markForDeletion(organizationId);
    await eraseCluster(tx, cluster, { leftovers: [], reason: "", decidedBy: "test" });
    return [answered];
  });
  return status;
}

it.each([
  ["a kubeconfig", (ref) => p.api.clusters.kubeconfig.mutate(ref)],
  ["a join command", (ref) => p.api.clusters.joinTokens.create.mutate(ref)],
])("answers a request for %s with 404 when its cluster and organisation are erased meanwhile", async (_, request) => {
  const { ref, id } = await lastCluster();
  expect(await duringErasure(id, () => request(ref))).toBe(404);
});

it("revokes a personal token while a cluster for which it fetched a kubeconfig is erased", async () => {
  const { id } = await lastCluster();
  const token = await p.api.tokens.create.mutate({ name: "laptop" });
  const [{ userId }] = await p.sql(`SELECT "userId" FROM "ApiKey" WHERE id = $1`, [token.id]);
  const grant = { clusterId: id, actorId: userId, keyId: token.id, username: "operator", publicKey: "" };
  await p.core.store.grants.create({ ...grant, role: "admin", expiresAt: addSeconds(new Date(), 600) });
  expect(await duringErasure(id, () => p.api.tokens.revoke.mutate({ id: token.id }))).toBe(200);
  expect(await statusOf(p.clientFor(token.token).orgs.list.query({}))).toBe(401);
});
