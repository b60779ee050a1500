import { bootstrapManifests } from "@airfield/controlplane";
import { componentName, internalHostname, StaleEpochError, uncovered } from "@airfield/domain";
import { beforeEach, describe, expect, it } from "vitest";
import { eventually } from "../eventually.ts";
import { kubectl } from "../kubectl.ts";
import { converge } from "./converge.ts";
import { type ControlPlane, epoch, type RuntimeUnderTest, startControlPlane } from "./subject.ts";
import { ask } from "./traffic.ts";

const changed = { extraArgs: { apiServer: ["--v=1"], controllerManager: ["--v=1"], scheduler: ["--v=1"] } };

/** What every `Runtime` must do, on one control plane. Each test passes alone, and in any order. */
export function describeRuntimeContract(subject: () => RuntimeUnderTest): void {
  describe("the runtime contract", () => {
    let shared: ControlPlane;
    let removed = true;

    beforeEach(async () => {
      if (removed) shared = await startControlPlane(subject());
      removed = false;
    });

    it("starts a control plane whose three components work, none of them after a failed try", async () => {
      const { runtime, tenant, start } = shared;
      expect(start.before).toBeUndefined();
      expect(start.applied).toMatchObject({ settled: false });
      const healthy = { wanted: 1, ready: 1, restarts: 0, crash: null };
      expect(start.settled.components).toMatchObject(
        componentName.options.map((component) => ({ component, ...healthy })),
      );
      expect(await runtime.list()).toContain(tenant.id);
      expect(await runtime.logs(tenant.id, "apiServer", 3)).toHaveLength(3);
      const unserved = async (from: number, to: number): Promise<unknown[]> =>
        uncovered({ from: new Date(from), to: new Date(to) }, await runtime.served(tenant.id));
      const now = Date.now();
      await eventually(async () => expect(await unserved(now, now + 1)).toEqual([]));
      expect(await unserved(now - 3_600_000, now)).toHaveLength(1);
      if (shared.inMemory) return;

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

    it("changes nothing for the same rendering, and refuses every change from an older epoch", async () => {
      const { runtime, tenant, rendering, everyInstance } = shared;
      const before = await everyInstance();
      expect(await runtime.apply(rendering(), epoch)).toMatchObject({ settled: true, applyNeeded: false });
      await expect(runtime.apply(rendering({ replicas: 2 }), epoch - 1)).rejects.toThrow(StaleEpochError);
      await expect(runtime.unroute(tenant.id, epoch - 1)).rejects.toThrow(StaleEpochError);
      await expect(runtime.remove(tenant.id, epoch - 1)).rejects.toThrow(StaleEpochError);
      expect(await runtime.observe(tenant.id)).toMatchObject({ hash: rendering().hash, settled: true });
      expect(await everyInstance()).toEqual(before);
    });

    it("has a new hostname and allow-list in effect once it is settled, with no restart", async () => {
      const { runtime, tenant, endpoint, rendering, everyInstance, inEffect } = shared;
      const { router, internal } = endpoint;
      const byName = { ...router, servername: tenant.hostname };
      // A firewall drops what a proxy would refuse.
      const statusAt = async (listener: object): Promise<number> =>
        (await ask(tenant, { ...listener, signal: AbortSignal.timeout(2000) })).status;
      const hostnames = [tenant.hostname];
      const before = await everyInstance();
      await converge(runtime, rendering({}, { hostnames }), epoch);
      await inEffect(async () => expect((await ask(tenant, byName)).status).toBe(200));

      await converge(runtime, rendering({}, { hostnames, allowedCidrs: ["203.0.113.0/24"] }), epoch);
      await inEffect(async () => expect(await Promise.all([byName, {}].map(statusAt))).toEqual([0, 0]));
      if (!shared.inMemory)
        expect((await ask(tenant, { ...internal, servername: internalHostname(tenant.id) })).status).toBe(200);
      await converge(runtime, rendering(), epoch);
      await inEffect(async () => expect((await ask(tenant, {})).status).toBe(200));
      expect(await everyInstance()).toEqual(before);
    });

    it("replaces every component, the API server first, without one failed request", async () => {
      const { runtime, rendering, instancesOf, everyInstance } = shared;
      const before = await everyInstance();
      const expectNoFailedRequest = shared.keepBusy(6);
      shared.spec = changed;
      await runtime.apply(rendering(), epoch);
      await eventually(async () => expect(await instancesOf("apiServer")).toHaveLength(2));
      expect(await everyInstance()).toEqual(expect.arrayContaining(before));
      const { components } = await converge(runtime, rendering(), epoch);
      await expectNoFailedRequest();
      expect(components).toMatchObject(Array(3).fill({ ready: 1, restarts: 0 }));
      expect((await everyInstance()).map((instance) => before.includes(instance))).toEqual([false, false, false]);
    });

    it("unroutes, and removes everything for good although the datastore is frozen", async () => {
      const { runtime, etcd, tenant, rendering, leftovers } = shared;
      removed = true;
      await runtime.unroute(tenant.id, epoch);
      if (!shared.inMemory) await eventually(async () => expect((await ask(tenant, {})).status).toBe(0));
      expect(await runtime.observe(tenant.id)).toMatchObject({ settled: false, applyNeeded: true });
      expect(await leftovers(tenant.id)).not.toEqual([]);

      etcd.freeze();
      try {
        await eventually(async () => (await runtime.remove(tenant.id, epoch)) === "gone");
      } finally {
        etcd.thaw();
      }
      expect(await leftovers(tenant.id)).toEqual([]);
      await expect(runtime.apply(rendering(), epoch + 1)).rejects.toThrow(StaleEpochError);
      await runtime.unroute(tenant.id, epoch + 1);
      expect(await runtime.remove(tenant.id, epoch + 1)).toBe("gone");
      expect(await runtime.observe(tenant.id)).toBeUndefined();
      expect(await runtime.list()).not.toContain(tenant.id);
    });
  });
}
