import { KubernetesError } from "@airfield/k8s";
import { simulate } from "@airfield/testkit/simulation";
import { expect, it, vi } from "vitest";
import { org, statusOf } from "../support.ts";

const name = "shop";
const time = (clock) => new Date(`2040-01-31T${clock}Z`);

it("sends no probe to a cluster that falls asleep in an outage, since its waker would take that for a client", async () => {
  const sim = await simulate({ startAt: time("18:00:00") });
  const { api } = sim;
  const { id } = await api.clusters.create.mutate({ org, name, spec: { sleep: { wakeOnConnect: true } } });
  await sim.ready(name);
  await sim.advance(time("18:01:00"));
  let probes = 0;
  sim.tenant(id).intercept(({ path }) => {
    if (path === "/readyz/etcd") probes++;
    if (path.startsWith("/readyz")) throw new KubernetesError(500, "InternalError", "etcd failed");
  });
  await sim.advance(time("18:01:05"));
  probes = 0;
  await sim.advance(time("18:01:10"));
  expect(probes, "a second try at a cluster that hangs would make every other's round late").toBe(1);

  const stop = sim.runtime.hold(({ kind }) => kind === "stop");
  await api.clusters.sleep.mutate({ org, name });
  await sim.settle();
  const dial = vi.spyOn(sim.runtime, "dial");
  await sim.advance(time("18:01:25"), { every: "5s" });
  expect(dial.mock.calls.length).toBe(0);

  stop();
  await sim.settle();
  expect((await statusOf(sim, name)).phase).toBe("Sleeping");
  const asleepAt = (await sim.core.store.accounts.meteringTime()).toISOString();
  await sim.advance(time("18:02:00"));
  const { outages } = await api.usage.get.query({ org, period: "2040-01" });
  expect(outages).toMatchObject([{ from: time("18:01:00").toISOString(), to: asleepAt }]);
});
