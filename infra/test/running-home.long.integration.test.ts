import { join } from "node:path";
import { createAirfieldClient } from "@airfield/client";
import { cacheDir, connectSupervisor, down, readSignIn, runProgram } from "@airfield/local";
import {
  eventually,
  homeEnvironment,
  kubectl,
  pidsOf,
  processesOf,
  removeFolder,
  runCli,
  scratchFolder,
} from "@airfield/testkit";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { releases } from "../compatibility/releases.ts";
import { outputOf } from "../compatibility/sample.ts";
import { unpackRelease } from "./support/released-source.ts";

const org = "default";
const flags = {
  awake: ["--version=1.33"],
  // 0.1.0 left WatchList on in 1.34, although its etcd cannot serve it.
  "watch-list": ["--version=1.34"],
  asleep: ["--version=1.33", "--wake-on-connect"],
  upgrading: ["--version=1.33"],
};
const setUpTimeoutMs = 1_200_000;

describe.each(releases())("a home that %s left running", (release) => {
  const watching = new AbortController();
  const clusters = {};
  /** Every API server that `watch-list` has had, but for primers. */
  const watchListServers = new Set();
  let source;
  let dir;
  let api;
  let routerBefore;

  const get = (name) => api.clusters.get.query({ org, name });
  const routerPid = async () => (await connectSupervisor(dir).status("router")).processes[0].pid;
  const pidsByName = async (name) =>
    Object.fromEntries((await processesOf(dir, clusters[name].id)).map((process) => [process.name, process.pid]));
  const kept = async (name) =>
    outputOf(await kubectl(clusters[name].kubeconfig, ["get", "secret", "kept", "-o=jsonpath={.data.owner}"]));
  const eventTypes = async (name) =>
    (await api.events.list.query({ org, clusterId: clusters[name].id, limit: 500 })).items.map(({ type }) => type);

  async function noteWatchListServers() {
    for (const { name, pid } of await processesOf(dir, clusters["watch-list"].id, "kube-apiserver")) {
      if (pid !== null && !name.includes("primer")) watchListServers.add(pid);
    }
  }

  /** With a change that restarts nothing, so that the present worker is known to have rendered and applied it all. */
  async function reconcile(name) {
    const spec = { deletion: { protected: true } };
    const { generation } = await api.clusters.update.mutate({ org, name, spec });
    await eventually(async () =>
      expect((await get(name)).status).toMatchObject({ phase: "Ready", observedGeneration: generation }),
    );
  }

  async function runRelease() {
    const launcher = await unpackRelease(release, source);
    const env = { ...homeEnvironment(dir), AIRFIELD_WARM_POOL: "0", TURBO_CACHE_DIR: join(cacheDir(), "turbo") };
    const cli = async (...args) => outputOf(await runProgram(launcher, args, { env }));
    await cli("up", "--detach");
    api = createAirfieldClient(readSignIn(dir));
    for (const [name, args] of Object.entries(flags)) {
      await cli("cluster", "create", name, ...args, "--wait");
      const kubeconfig = await cli("cluster", "kubeconfig", name);
      outputOf(await kubectl(kubeconfig, ["create", "secret", "generic", "kept", `--from-literal=owner=${name}`]));
      clusters[name] = { id: (await get(name)).id, kubeconfig };
      if (name === "asleep") await cli("cluster", "sleep", name, "--wait");
    }
    const stage = async () => (await get("upgrading")).status.upgrade?.stage;
    // Only a worker takes the next step, and a primer needs seconds to boot.
    const stopWhilePriming = async () => {
      await eventually(async () => (await stage()) === "priming", { intervalMs: 20 });
      await connectSupervisor(dir).stop("worker");
    };
    await Promise.all([cli("cluster", "upgrade", "upgrading", "--version=1.34"), stopWhilePriming()]);
    expect(await stage()).toBe("priming");
  }

  beforeAll(async () => {
    [source, dir] = [scratchFolder("release"), scratchFolder("home")];
    await runRelease();
    for (const name of Object.keys(flags)) clusters[name].pids = await pidsByName(name);
    routerBefore = await routerPid();
    await noteWatchListServers();
    // It fails while the supervisor is being replaced, and the watch then reports again.
    connectSupervisor(dir).watch(() => void noteWatchListServers().catch(() => {}), watching.signal);
    outputOf(await runCli(dir, ["up", "--detach"]));
  }, setUpTimeoutMs);

  afterAll(async () => {
    watching.abort();
    await down(dir, () => {}).finally(() => [dir, source].forEach(removeFolder));
  });

  it("finishes the upgrade that was under way", async () => {
    await eventually(async () =>
      expect((await get("upgrading")).status).toMatchObject({
        phase: "Ready",
        version: expect.stringMatching(/^1\.34\./),
      }),
    );
    expect((await get("upgrading")).status.upgrade ?? null).toBeNull();
    expect(outputOf(await kubectl(clusters.upgrading.kubeconfig, ["get", "--raw=/version"]))).toContain('"v1.34.');
    expect(atob(await kept("upgrading"))).toBe("upgrading");
    expect(await eventTypes("upgrading")).not.toContain("cluster.degraded");
  });

  it("restarts neither the router nor a process of an awake cluster", async () => {
    await reconcile("awake");
    expect(Object.keys(clusters.awake.pids)).toHaveLength(3);
    expect(await pidsByName("awake")).toEqual(clusters.awake.pids);
    expect(await routerPid()).toBe(routerBefore);
    expect(atob(await kept("awake"))).toBe("awake");
    expect(await eventTypes("awake")).not.toContain("cluster.degraded");
  });

  it("replaces only the API server of a cluster that cannot serve WatchList, and only once", async () => {
    await reconcile("watch-list");
    const { id, pids } = clusters["watch-list"];
    const servers = await processesOf(dir, id, "kube-apiserver");
    expect(servers.map(({ declaration }) => declaration.args.join(" "))).toEqual([
      expect.stringContaining("WatchList=false"),
    ]);
    expect(watchListServers.size).toBe(release === "0.1.0" ? 2 : 1);
    expect(await pidsByName("watch-list")).toMatchObject({
      controllerManager: pids.controllerManager,
      scheduler: pids.scheduler,
    });
    expect(atob(await kept("watch-list"))).toBe("watch-list");
  });

  it("leaves a sleeping cluster asleep, until a client wakes it", async () => {
    await reconcile("awake");
    expect((await get("asleep")).status.phase).toBe("Sleeping");
    expect(await pidsOf(dir, clusters.asleep.id)).toEqual([]);
    expect(await eventTypes("asleep")).not.toContain("cluster.wake_requested");
    expect(atob(await kept("asleep"))).toBe("asleep");
    await eventually(async () => expect((await get("asleep")).status.phase).toBe("Ready"));
  });
});
