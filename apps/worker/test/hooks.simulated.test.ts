import { isSignedWith, startReceiver } from "@airfield/testkit/billing";
import { startSimulation } from "@airfield/testkit/simulation";
import { afterEach, beforeEach, expect, it, onTestFinished } from "vitest";

let sim;
let api;
let made = 0;

async function listen(create) {
  const receiver = await startReceiver();
  onTestFinished(receiver.stop);
  const { id, secret } = await create({ url: receiver.url });
  return { id, receiver: Object.assign(receiver, { secret }) };
}

async function hookedOrganization() {
  const org = `org-${++made}`;
  const organizationId = (await api.orgs.create.mutate({ name: org })).id;
  const { id, receiver } = await listen((input) => api.hooks.create.mutate({ org, ...input }));
  const emit = (type = "note") => sim.core.store.events.append(organizationId, type, "Something happened.");
  const log = async (filter) => (await api.hooks.deliveries.query({ org, id, ...filter })).items;
  return { ref: { org, id }, organizationId, receiver, emit, log };
}

beforeEach(async () => {
  sim = await startSimulation({ settings: { AIRFIELD_HOOK_ALLOW_CIDRS: "127.0.0.1/32" } });
  ({ api } = sim);
});
afterEach(() => sim.close());

it("logs every attempt, and lets no refused event hold up the next", async () => {
  const { ref, receiver, emit, log } = await hookedOrganization();
  receiver.answer = ({ type }) => (type === "awkward" ? 422 : 200);
  await emit("awkward");
  await emit();
  await sim.settle();
  expect(await log()).toMatchObject([{ state: "delivered" }, { state: "pending", type: "awkward" }]);
  receiver.answer = () => 204;
  await sim.advance("2s");
  expect((await log())[1].attempts).toMatchObject([
    { status: 204, error: null },
    { status: 422, response: "answered 422" },
  ]);
  expect(receiver.requests).toHaveLength(3);
  expect((await api.hooks.list.query({ org: ref.org })).items).toMatchObject([{ failures: 0, pending: 0 }]);
});

it("retries until three days are over, and then again on replay", async () => {
  const { ref, receiver, emit, log } = await hookedOrganization();
  receiver.answer = () => 500;
  await emit();
  await sim.advance("71h");
  await sim.advance("50m");
  expect(await log()).toMatchObject([{ state: "pending", attempts: [{}, {}, {}] }]);
  await sim.advance("11m");
  expect(await log()).toMatchObject([{ state: "failed", nextAttemptAt: null }]);
  receiver.answer = () => 200;
  expect(await api.hooks.replay.mutate(ref)).toEqual({ queued: 1 });
  await sim.settle();
  expect(receiver.events.size).toBe(1);
  expect(new Set(receiver.requests.map(({ headers, body }) => headers["webhook-id"] + body)).size).toBe(1);
});

it("leaves a receiver alone for as long as it asks, and after 410 until a replay", async () => {
  const { ref, receiver, emit, log } = await hookedOrganization();
  Object.assign(receiver, { answer: () => 503, headers: { "retry-after": "600" } });
  await emit();
  await emit();
  await sim.settle();
  await sim.advance("599s");
  expect(receiver.requests).toHaveLength(1);

  Object.assign(receiver, { answer: () => 429, headers: {} });
  await sim.advance("2s");
  expect(receiver.requests).toHaveLength(2);

  receiver.answer = () => 410;
  await sim.advance("1m");
  await emit();
  await sim.advance("2h");
  expect(receiver.requests).toHaveLength(3);
  const hook = async () => (await api.hooks.list.query({ org: ref.org })).items[0];
  expect(await hook()).toMatchObject({ disabledAt: expect.any(String), pending: 0 });
  expect((await log({ state: "failed" })).map(({ type }) => type)).toEqual(["note", "hook.disabled", "note", "note"]);

  receiver.answer = () => 200;
  await api.hooks.replay.mutate(ref);
  await sim.settle();
  expect(receiver.events.size).toBe(4);
  expect(await hook()).toMatchObject({ disabledAt: null, failures: 0 });
  expect(sim.core.settings.AIRFIELD_HOOK_TIMEOUT).toBeGreaterThanOrEqual(15);
});

it("sends a test to one hook alone, and replays an earlier event but never another organisation's", async () => {
  const [mine, other] = [await hookedOrganization(), await hookedOrganization()];
  const { org } = mine.ref;
  await Promise.all([mine.emit(), other.emit()]);
  const late = await listen((input) => api.hooks.create.mutate({ org, ...input }));
  const idOf = async ({ ref }) => (await api.events.list.query({ org: ref.org })).items[0].id;
  await api.hooks.test.mutate({ org, id: late.id });
  await api.hooks.replay.mutate({ org, id: late.id, eventId: await idOf(mine) });
  await expect(api.hooks.replay.mutate({ org, id: late.id, eventId: await idOf(other) })).rejects.toThrow(/no event/);
  await expect(api.hooks.test.mutate({ org, id: other.ref.id })).rejects.toThrow(/no hook/);
  await sim.settle();
  expect([...late.receiver.events.values()]).toMatchObject([{ type: "hook.test", sequence: 0 }, { sequence: 1 }]);
  expect(await mine.log()).toMatchObject([{ type: "note" }]);
});

it("signs with both secrets during the overlap, and stores neither in the clear", async () => {
  const { ref, receiver, emit } = await hookedOrganization();
  const secrets = [receiver.secret, (await api.hooks.rotateSecret.mutate({ ...ref, overlap: "1h" })).secret];
  receiver.secret = secrets[1];
  await emit();
  await sim.advance("1h");
  await emit();
  await sim.settle();
  expect(receiver.events.size).toBe(2);
  expect(receiver.requests.map((request) => secrets.map((secret) => isSignedWith(secret, request)))).toEqual([
    [true, true],
    [false, true],
  ]);
  const stored = JSON.stringify([
    await sim.sql(`SELECT * FROM "Hook"`),
    await api.admin.audit.list.query({}),
    await api.hooks.list.query({ org: ref.org }),
  ]);
  for (const secret of secrets) expect(stored).not.toContain(secret.slice(6));
});

it("gives platform-wide hooks a deleted organisation's last events", async () => {
  const { receiver } = await listen((input) => api.admin.hooks.create.mutate(input));
  const { ref, organizationId } = await hookedOrganization();
  await api.admin.orgs.suspend.mutate({ org: ref.org, reason: "Closing." });
  await api.orgs.delete.mutate({ org: ref.org });
  await sim.core.store.events.append(organizationId, "last", "The end.");
  await sim.settle();
  expect([...receiver.events.values()].map(({ type }) => type)).toEqual(["organization.suspended", "last"]);
});

it("never puts an event that commits late behind the platform feed's cursor", async () => {
  const [slow, quick] = [await hookedOrganization(), await hookedOrganization()];
  const [written, commit] = [Promise.withResolvers(), Promise.withResolvers()];
  const transaction = sim.core.store.transaction(async (tx) => {
    await tx.events.append(slow.organizationId, "slow", "Written first.");
    written.resolve();
    await commit.promise;
  });
  await written.promise;
  await quick.emit("quick");
  const { items } = await api.admin.events.list.query({ limit: 500 });
  commit.resolve();
  await transaction;
  expect(items.at(-1)).toMatchObject({ type: "quick", position: items.length });
  expect((await api.admin.events.list.query({ cursor: String(items.length) })).items).toMatchObject([{ type: "slow" }]);
});

it("refuses a destination that the worker's settings do not allow, and says so in the log", async () => {
  await sim.stopWorkers();
  const { receiver, emit, log } = await hookedOrganization();
  sim.startWorker({ settings: { ...sim.workerOptions.settings, AIRFIELD_HOOK_ALLOW_CIDRS: [] } });
  await emit();
  await sim.settle();
  expect((await log())[0].attempts[0].error).toContain("AIRFIELD_HOOK_ALLOW_CIDRS");
  expect(receiver.requests).toEqual([]);
});
