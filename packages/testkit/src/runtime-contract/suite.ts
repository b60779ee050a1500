import { bootstrapManifests } from "@airfield/controlplane";
import {
  type ComponentName,
  componentName,
  internalHostname,
  newId,
  type OwnEndpoint,
  type Runtime,
  StaleEpochError,
} from "@airfield/domain";
import { beforeAll, describe, expect, it } from "vitest";
import type { TestEtcd } from "../etcd.ts";
import { eventually } from "../eventually.ts";
import { kubectl } from "../kubectl.ts";
import { componentOf, converge, endpointFor, withArgument, withPrimerArgument } from "./converge.ts";
import { createTenantAt, type Tenant } from "./tenant.ts";
import { ask, startTraffic } from "./traffic.ts";

/** A runtime, and ways to look and act behind its back. */
export interface RuntimeUnderTest {
  runtime: Runtime;
  etcd: TestEtcd;
  /** Its proxies do not say when they have loaded a route, so one can be in effect a moment after it is settled. */
  routesLag?: boolean;
  /** Something that tells each running process of the component from any other, sorted. */
  instances(clusterId: string, component: ComponentName): Promise<string[]>;
  crash(instance: string): Promise<void>;
  /** Whatever still exists of the cluster. */
  leftovers(clusterId: string): Promise<string[]>;
}

/** What every `Runtime` must do. The tests take one control plane through its life, so they run in order. */
export function describeRuntimeContract(subject: () => RuntimeUnderTest): void {
  describe("the runtime contract", () => {
    const epoch = 5;
    const changed = { extraArgs: { apiServer: ["--v=1"], controllerManager: ["--v=1"], scheduler: ["--v=1"] } };
    let runtime: Runtime;
    let tenant: Tenant;
    let endpoint: OwnEndpoint;
    const instancesOf = (component: ComponentName): Promise<string[]> => subject().instances(tenant.id, component);
    const everyInstance = async (): Promise<string[]> =>
      (await Promise.all(componentName.options.map(instancesOf))).flat();
    const inEffect = (check: () => Promise<void>): Promise<void> => (subject().routesLag ? eventually(check) : check());

    beforeAll(async () => {
      runtime = subject().runtime;
      const id = newId("c");
      endpoint = await endpointFor(runtime, id, epoch);
      tenant = await createTenantAt(id, endpoint, subject().etcd.connection);
    });

    it("starts a control plane whose three components work, none of them after a failed try", async () => {
      expect(await runtime.observe(tenant.id)).toBeUndefined();
      expect(await runtime.apply(tenant.bundle(), epoch)).toMatchObject({ settled: false });
      const { components } = await converge(runtime, tenant.bundle(), epoch);
      const healthy = { wanted: 1, ready: 1, restarts: 0, crash: null };
      expect(components).toMatchObject(componentName.options.map((component) => ({ component, ...healthy })));
      expect(await runtime.list()).toContain(tenant.id);
      expect(await runtime.logs(tenant.id, "apiServer", 3)).toHaveLength(3);

      const stdin = JSON.stringify({ apiVersion: "v1", kind: "List", items: bootstrapManifests() });
      expect(await kubectl(tenant.kubeconfig, ["create", "--validate=false", "-f", "-"], { stdin })).toMatchObject({
        code: 0,
      });
      expect(await kubectl(tenant.kubeconfig, ["create", "deployment", "web", "--image=none"])).toMatchObject({
        code: 0,
      });
      const pods = { path: "/api/v1/namespaces/default/pods" };
      await eventually(async () => expect((await ask(tenant, pods)).body).toContain("Unschedulable"));
    });

    it("changes nothing for the same bundle, and refuses every change from an older epoch", async () => {
      const before = await everyInstance();
      expect(await runtime.apply(tenant.bundle(), epoch)).toMatchObject({ settled: true, applyNeeded: false });
      await expect(runtime.apply(tenant.bundle(changed), epoch - 1)).rejects.toThrow(StaleEpochError);
      await expect(runtime.unroute(tenant.id, epoch - 1)).rejects.toThrow(StaleEpochError);
      await expect(runtime.remove(tenant.id, epoch - 1)).rejects.toThrow(StaleEpochError);
      expect(await runtime.observe(tenant.id)).toMatchObject({ hash: tenant.bundle().hash, settled: true });
      expect(await everyInstance()).toEqual(before);
    });

    it("has a new hostname and allow-list in effect once it is settled, with no restart", async () => {
      const { router, internal } = endpoint;
      const byName = { ...router, servername: tenant.hostname };
      // A firewall drops what a proxy would refuse.
      const statusAt = async (door: object): Promise<number> =>
        (await ask(tenant, { ...door, signal: AbortSignal.timeout(2000) })).status;
      const hostnames = [tenant.hostname];
      const before = await everyInstance();
      await converge(runtime, tenant.bundle({}, { hostnames }), epoch);
      await inEffect(async () => expect((await ask(tenant, byName)).status).toBe(200));

      await converge(runtime, tenant.bundle({}, { hostnames, allowedCidrs: ["203.0.113.0/24"] }), epoch);
      await inEffect(async () => expect(await Promise.all([byName, {}].map(statusAt))).toEqual([0, 0]));
      expect((await ask(tenant, { ...internal, servername: internalHostname(tenant.id) })).status).toBe(200);
      await converge(runtime, tenant.bundle(), epoch);
      await inEffect(async () => expect((await ask(tenant, {})).status).toBe(200));
      expect(await everyInstance()).toEqual(before);
    });

    it("replaces every component, the API server first, without one failed request", async () => {
      const before = await everyInstance();
      const stopTraffic = startTraffic(tenant);
      await runtime.apply(tenant.bundle(changed), epoch);
      await eventually(async () => expect(await instancesOf("apiServer")).toHaveLength(2));
      expect(await everyInstance()).toEqual(expect.arrayContaining(before));
      const { components } = await converge(runtime, tenant.bundle(changed), epoch);
      const { rounds, failures } = await stopTraffic();
      expect(failures).toEqual([]);
      expect(Math.min(...rounds)).toBeGreaterThan(5);
      expect(components).toMatchObject(Array(3).fill({ ready: 1, restarts: 0 }));
      expect((await everyInstance()).map((instance) => before.includes(instance))).toEqual([false, false, false]);
    });

    it.each(["apiServer", "controllerManager"] as const)(
      "reports a new %s that cannot start, and goes back without restarting the API server",
      async (component) => {
        const servers = await instancesOf("apiServer");
        const stopTraffic = startTraffic(tenant);
        const broken = withArgument(tenant.bundle(changed), component, "--no-such-flag");
        const failed = await converge(
          runtime,
          broken,
          epoch,
          (seen) => !!componentOf(seen, component)?.crash?.cannotStart,
        );
        expect(failed.settled).toBe(false);
        expect(componentOf(failed, component)?.crash?.logLines.join("\n")).toContain("unknown flag: --no-such-flag");
        const restored = await converge(runtime, tenant.bundle(changed), epoch);
        expect(componentOf(restored, component)?.crash).toBeNull();
        expect((await stopTraffic()).failures).toEqual([]);
        expect(await instancesOf("apiServer")).toEqual(servers);
      },
    );

    it("restarts a crashed API server and routes to it, without being called", async () => {
      const [server = ""] = await instancesOf("apiServer");
      await subject().crash(server);
      const observed = async (): Promise<unknown> => componentOf(await runtime.observe(tenant.id), "apiServer");
      await eventually(async () => expect(await observed()).toMatchObject({ ready: 0, crash: { cannotStart: false } }));
      await eventually(async () => expect(await observed()).toMatchObject({ ready: 1, restarts: 1, crash: null }));
      await inEffect(async () => expect((await ask(tenant, {})).status).toBe(200));
    });

    it("adds and drops a replica without one failed request", async () => {
      const stopTraffic = startTraffic(tenant);
      for (const replicas of [2, 1]) {
        const seen = await converge(runtime, tenant.bundle({ ...changed, replicas }), epoch);
        expect(componentOf(seen, "apiServer")).toMatchObject({ wanted: replicas, ready: replicas });
        expect(await instancesOf("apiServer")).toHaveLength(replicas);
      }
      expect((await stopTraffic()).failures).toEqual([]);
    });

    it("runs a new primer to its end, unrouted, before the API server that it is for", async () => {
      const [old] = await instancesOf("apiServer");
      const stopTraffic = startTraffic(tenant);
      // The primer alone refuses TLS 1.2, by which the real one is told from it below.
      const bundle = withPrimerArgument(
        tenant.bundle({ featureGates: { WatchList: false } }),
        "--tls-min-version=VersionTLS13",
      );
      const stages = new Set<string>();
      await converge(runtime, bundle, epoch, ({ apiServer, settled }) => stages.add(apiServer) && settled);
      expect([...stages]).toEqual(["priming", "starting", "serving"]);
      expect((await stopTraffic()).failures).toEqual([]);
      expect(await instancesOf("apiServer")).toEqual([expect.not.stringMatching(`^${old}$`)]);
      expect((await ask(tenant, { maxVersion: "TLSv1.2" })).status).toBe(200);
    });

    it("reports a primer that cannot start, and leaves the old API server serving", async () => {
      const servers = await instancesOf("apiServer");
      const broken = withPrimerArgument(tenant.bundle(changed), "--no-such-flag");
      const failed = await converge(
        runtime,
        broken,
        epoch,
        (seen) => !!componentOf(seen, "apiServer")?.crash?.cannotStart,
      );
      expect(failed).toMatchObject({ apiServer: "priming", settled: false });
      await converge(runtime, tenant.bundle({ featureGates: { WatchList: false } }), epoch);
      expect(await instancesOf("apiServer")).toEqual(servers);
    });

    it("unroutes, and removes everything for good although the datastore is frozen", async () => {
      await runtime.unroute(tenant.id, epoch);
      await eventually(async () => expect((await ask(tenant, {})).status).toBe(0));
      expect(await runtime.observe(tenant.id)).toMatchObject({ settled: false, applyNeeded: true });
      expect(await subject().leftovers(tenant.id)).not.toEqual([]);

      subject().etcd.freeze();
      try {
        await eventually(async () => (await runtime.remove(tenant.id, epoch)) === "gone");
      } finally {
        subject().etcd.thaw();
      }
      expect(await subject().leftovers(tenant.id)).toEqual([]);
      await expect(runtime.apply(tenant.bundle(), epoch + 1)).rejects.toThrow(StaleEpochError);
      await runtime.unroute(tenant.id, epoch + 1);
      expect(await runtime.remove(tenant.id, epoch + 1)).toBe("gone");
      expect(await runtime.observe(tenant.id)).toBeUndefined();
      expect(await runtime.list()).not.toContain(tenant.id);
    });
  });
}
