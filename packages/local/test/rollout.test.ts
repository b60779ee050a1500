import * as fc from "fast-check";
import { expect, it } from "vitest";
import { nextStep } from "../src/runtime/rollout.ts";

/** A machine in miniature: what is declared, how each process fares, and which servers the router has loaded. */
function machine() {
  let lastPort = 0;
  const self = {
    wanted: [],
    instances: [],
    routed: [],
    loaded: [],
    facts: new Map(),
    want(revision, replicas = 1, primerKey = "first") {
      self.wanted = [
        { component: "apiServer", revision, replicas, primerKey },
        { component: "scheduler", revision, replicas: Math.min(replicas, 1) },
      ];
    },
    step() {
      const routeLoaded = self.loaded.join() === self.routed.join();
      Object.assign(
        self,
        nextStep({ ...self, routeLoaded, processes: [...self.facts.values()] }, () => ++lastPort),
      );
    },
    boot: (name) => self.facts.set(name, { name, ready: true, everReady: true, crash: null }),
    crash(name, line = "panic") {
      const everReady = self.facts.get(name)?.everReady ?? false;
      self.facts.set(name, { name, ready: false, everReady, crash: { exit: "exit code 1", logLines: [line] } });
    },
    load: () => Object.assign(self, { loaded: self.routed }),
    servers: () => self.instances.filter(({ component }) => component === "apiServer"),
    settle() {
      for (let pass = 0; pass < 5; pass += 1) {
        self.step();
        for (const { name } of self.instances) self.boot(name);
        self.load();
      }
      return self;
    },
  };
  return self;
}

function running(revision, replicas = 1) {
  const self = machine();
  self.want(revision, replicas);
  return self.settle();
}

it("routes the first API server and declares the other components in the first step", () => {
  const cluster = machine();
  cluster.want("a");
  cluster.step();
  expect(cluster.instances.map(({ component }) => component)).toEqual(["apiServer", "scheduler"]);
  expect(cluster.routed).toEqual([cluster.servers()[0].name]);
});

it("changes no route when API servers crash, so that their restart needs nobody", () => {
  const cluster = running("a", 2);
  const { instances, routed } = cluster;
  for (const name of routed) {
    cluster.crash(name);
    cluster.step();
    expect(cluster).toMatchObject({ instances, routed });
  }
});

it("moves to the first new API server that is ready when no old one is", () => {
  const cluster = running("a", 2);
  for (const name of cluster.routed) cluster.crash(name);
  cluster.want("b", 2);
  cluster.step();
  const { name } = cluster.servers().find(({ revision }) => revision === "b");
  cluster.boot(name);
  cluster.step();
  expect(cluster.routed).toEqual([name]);
});

it("keeps the replica that works when scaling down", () => {
  const cluster = running("a", 2);
  const [broken, working] = cluster.routed;
  cluster.crash(broken);
  cluster.want("a", 1);
  expect(cluster.settle().routed).toEqual([working]);
});

it("gives a new port to any process whose port was taken", () => {
  const cluster = running("a");
  const former = cluster.instances.map(({ port }) => port);
  for (const { name } of cluster.instances) cluster.crash(name, "listen tcp: bind: address already in use");
  cluster.step();
  expect(cluster.instances.map(({ port }) => former.includes(port))).toEqual([false, false]);
  expect(cluster.routed).toEqual([cluster.servers()[0].name]);
});

it("stops everything when no replica is wanted", () => {
  const cluster = running("a", 2);
  cluster.want("a", 0);
  cluster.step();
  expect(cluster).toMatchObject({ instances: [], routed: [] });
});

it("starts no API server with a new primer key, also after a stop, until its primer has been ready", () => {
  const cluster = running("a");
  cluster.want("a", 0);
  cluster.settle().want("b", 2, "second");
  cluster.step();
  cluster.step();
  expect(cluster).toMatchObject({ instances: [{ name: expect.stringContaining("primer") }], routed: [] });
  cluster.boot(cluster.instances[0].name);
  cluster.step();
  expect(cluster.servers().map(({ name }) => name)).toEqual(cluster.routed);
  expect(cluster.routed).toHaveLength(2);
});

it("needs no primer for a first start that follows a route without processes", () => {
  const nothing = { instances: [], routed: [], routeLoaded: true, processes: [] };
  const asleep = nextStep({ ...nothing, wanted: [] }, () => 1);
  const wanted = [{ component: "apiServer", revision: "a", replicas: 1, primerKey: "first" }];
  expect(nextStep({ ...nothing, ...asleep, wanted }, () => 1).routed).toEqual(["apiServer-1"]);
});

it("primes once for an API server that fails on its own first writes", () => {
  const cluster = running("a");
  const failure = 'F0101 hooks.go:204] PostStartHook "rbac/bootstrap-roles" failed: timed out';
  cluster.crash(cluster.routed[0], failure);
  cluster.step();
  expect(cluster.servers()).toMatchObject([{ name: expect.stringContaining("primer") }]);
  cluster.boot(cluster.servers()[0].name);
  cluster.step();
  const { instances } = cluster;
  cluster.crash(cluster.routed[0], failure);
  cluster.step();
  expect(cluster.instances).toEqual(instances);
});

it("in any order of events, routes only to ready servers, stops none that has clients, and settles", async () => {
  const event = fc.oneof(
    fc.record({
      revision: fc.constantFrom("a", "b", "c"),
      replicas: fc.integer({ min: 1, max: 3 }),
      key: fc.constantFrom("first", "second"),
    }),
    fc.record({ boot: fc.nat() }),
    fc.record({ boot: fc.nat() }),
    fc.constant({ load: true }),
  );
  const property = fc.property(fc.array(event, { maxLength: 60, size: "max" }), (events) => {
    const cluster = running("a");
    for (const { revision, replicas, key, boot, load } of events) {
      if (revision) cluster.want(revision, replicas, key);
      if (boot !== undefined) cluster.boot(cluster.servers()[boot % cluster.servers().length].name);
      if (load) cluster.load();
      const schedulerBefore = cluster.instances.at(-1).revision;
      cluster.step();
      const servers = cluster.servers();
      expect(cluster.routed).not.toEqual([]);
      expect(cluster.routed.join()).not.toContain("primer");
      expect(cluster.routed.filter((name) => !cluster.facts.get(name)?.ready)).toEqual([]);
      expect(servers.map(({ name }) => name)).toEqual(expect.arrayContaining([...cluster.loaded, ...cluster.routed]));
      const scheduler = cluster.instances.at(-1).revision;
      const reachable = servers.filter(({ name }) => cluster.loaded.includes(name));
      if (scheduler !== schedulerBefore) expect(reachable.filter((each) => each.revision !== scheduler)).toEqual([]);
    }
    const [{ revision, replicas }] = cluster.settle().wanted;
    const { instances, routed } = cluster;
    expect(instances.map((each) => each.revision)).toEqual(Array(replicas + 1).fill(revision));
    expect(routed).toHaveLength(replicas);
    expect(cluster.settle()).toMatchObject({ instances, routed });
  });
  await fc.assert(property, { seed: 20, numRuns: 300 });
});
