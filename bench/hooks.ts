import type { Store } from "@airfield/db";
import { eventually } from "@airfield/testkit";
import { type Receiver, startReceiver } from "@airfield/testkit/billing";
import { type Bench, openHomeStore, quickPoll, withPlatform } from "./support/platform.ts";
import { printReport, ratioOfMedians, timeMs } from "./support/report.ts";

const rounds = 3;
const healthyCount = 50;
const eventsEach = 200;
const otherCount = 200;
const patience = { ...quickPoll, timeoutMs: 600_000 };

interface Customer {
  organizationId: string;
  hookId: string;
  receiver: Receiver;
}

async function addCustomer({ api }: Bench, org: string): Promise<Customer> {
  const [{ id: organizationId }, receiver] = await Promise.all([
    api.orgs.create.mutate({ name: org }),
    startReceiver(),
  ]);
  const hook = await api.hooks.create.mutate({ org, url: receiver.url });
  receiver.secret = hook.secret;
  return { organizationId, hookId: hook.id, receiver };
}

async function emit(store: Store, customers: Customer[], count: number): Promise<void> {
  for (const { organizationId } of customers) {
    await store.transaction(async (tx) => {
      for (let sent = 0; sent < count; sent += 1) await tx.events.append(organizationId, "cluster.ready", "An event.");
    });
  }
}

async function setWorker({ home }: Bench, verb: "stop" | "start"): Promise<void> {
  const { code, stderr } = await home.cli(["service", verb, "worker"]);
  if (code !== 0) throw new Error(stderr);
}

/** The backlog is written while the worker is stopped, so the clock covers only delivery, from the first arrival. */
async function timeRound(
  bench: Bench,
  store: Store,
  healthy: Customer[],
  others: Customer[],
  hanging: Customer[],
): Promise<number> {
  await setWorker(bench, "stop");
  for (const customer of [...healthy, ...others]) {
    customer.receiver.answer = () => (hanging.includes(customer) ? "hang" : 200);
    customer.receiver.events.clear();
    customer.receiver.requests.length = 0;
  }
  await emit(store, others, 3);
  await emit(store, healthy, eventsEach);
  const starting = setWorker(bench, "start");
  await eventually(() => [...healthy, ...others].some(({ receiver }) => receiver.requests.length > 0), patience);
  const elapsed = await timeMs(() =>
    eventually(() => healthy.every(({ receiver }) => receiver.events.size === eventsEach), patience),
  );
  await starting;
  if (hanging.some(({ receiver }) => receiver.requests.length === 0))
    throw new Error("A hanging receiver was never called.");

  for (const { receiver } of hanging) {
    receiver.answer = () => 200;
    await receiver.stop().then(receiver.start);
  }
  for (const { hookId } of [...healthy, ...others]) {
    await eventually(async () => (await store.deliveries.countPending(hookId)) === 0, patience);
  }
  return elapsed;
}

await withPlatform(
  async (bench) => {
    const store = await openHomeStore(bench);
    const customers: Customer[] = [];
    try {
      while (customers.length < otherCount + healthyCount)
        customers.push(await addCustomer(bench, `org-${customers.length}`));
      // The hanging ones are made first, so that they are also first in line.
      const [others, healthy] = [customers.slice(0, otherCount), customers.slice(otherCount)];
      const samples = { allHealthy: [] as number[], withDeadReceivers: [] as number[] };
      for (let round = 0; round < rounds; round += 1) {
        samples.allHealthy.push(await timeRound(bench, store, healthy, others, []));
        samples.withDeadReceivers.push(
          await timeRound(bench, store, healthy, others, others.slice(0, otherCount / 10)),
        );
      }
      const ratios = { withDeadReceivers: ratioOfMedians(samples.withDeadReceivers, samples.allHealthy) };
      const baseline = `the same ${healthyCount * eventsEach} events to ${healthyCount} receivers, with all ${otherCount} others answering`;
      printReport({ name: "hooks", ratios, samples, baseline });
    } finally {
      await Promise.all([store.close(), ...customers.map(({ receiver }) => receiver.stop())]);
    }
  },
  { AIRFIELD_HOOK_ALLOW_CIDRS: "127.0.0.0/8" },
);
