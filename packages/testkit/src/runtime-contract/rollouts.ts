import type { ComponentObservation } from "@airfield/domain";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { eventually } from "../eventually.ts";
import { kubectl } from "../kubectl.ts";
import { componentOf, converge, withArgument, withPrimerArgument } from "./converge.ts";
import { type ControlPlane, epoch, type RuntimeUnderTest, startControlPlane } from "./subject.ts";
import { ask } from "./traffic.ts";

const changed = { extraArgs: { apiServer: ["--v=1"] } };

/** The part of the contract that starts an API server or two in nearly every test, and so is in the long tier. */
export function describeRolloutContract(subject: () => RuntimeUnderTest): void {
  describe("the runtime contract for rollouts and crashes", () => {
    let shared: ControlPlane;

    beforeAll(async () => {
      shared = await startControlPlane(subject());
    });
    afterAll(async () => {
      if (shared) await eventually(async () => (await shared.runtime.remove(shared.tenant.id, epoch)) === "gone");
    });

    it.each(["apiServer", "controllerManager"] as const)(
      "reports a new %s that cannot start, and goes back without restarting the API server",
      async (component) => {
        const { runtime, rendering, instancesOf } = shared;
        const servers = await instancesOf("apiServer");
        const expectNoFailedRequest = shared.keepBusy();
        const broken = withArgument(rendering(), component, "--no-such-flag");
        const failed = await converge(
          runtime,
          broken,
          epoch,
          (seen) => !!componentOf(seen, component)?.crash?.cannotStart,
        );
        expect(failed.settled).toBe(false);
        expect(componentOf(failed, component)?.crash?.logLines.join("\n")).toContain("unknown flag: --no-such-flag");
        const restored = await converge(runtime, rendering(), epoch);
        expect(componentOf(restored, component)?.crash).toBeNull();
        await expectNoFailedRequest();
        expect(await instancesOf("apiServer")).toEqual(servers);
      },
    );

    it("does not call an API server serving that cannot start, although there is no other", async () => {
      const { runtime, rendering } = shared;
      const running = rendering();
      const processes = running.processes.map((each) => ({ ...each, replicas: 0 }));
      await converge(runtime, { ...running, processes, hash: `${running.hash}stopped` }, epoch);
      const broken = withArgument(running, "apiServer", "--no-such-flag");
      const failed = await converge(runtime, broken, epoch, (seen) => !!componentOf(seen, "apiServer")?.crash);
      expect(failed.apiServer).toBe("starting");
      expect((await converge(runtime, running, epoch)).apiServer).toBe("serving");
      await shared.inEffect(async () => expect((await ask(shared.tenant, {})).status).toBe(200));
    });

    it("starts an API server whose probe paths RBAC has closed, with a token that opens nothing else", async () => {
      const { runtime, tenant, rendering, inMemory } = shared;
      const token = rendering().processes.find(({ component }) => component === "apiServer")?.probes.token;
      expect(token).toBeDefined();
      if (inMemory) return;
      const metadata = { annotations: { "rbac.authorization.kubernetes.io/autoupdate": "false" } };
      const bindings = ["system:public-info-viewer", "system:discovery"];
      const patch = ["--type=merge", "-p", JSON.stringify({ metadata, subjects: [] })];
      const patched = await kubectl(tenant.kubeconfig, ["patch", "clusterrolebinding", ...bindings, ...patch]);
      expect(patched).toMatchObject({ code: 0 });
      await converge(runtime, withArgument(rendering(), "apiServer", "--v=2"), epoch);

      const anonymous = { cert: undefined, key: undefined };
      const bearer = { ...anonymous, headers: { authorization: `Bearer ${token}` } };
      expect([(await ask(tenant, anonymous)).status, (await ask(tenant, bearer)).status]).toEqual([403, 200]);
      // Everyone who is authenticated may ask this.
      const review = { method: "POST", path: "/apis/authentication.k8s.io/v1/selfsubjectreviews" };
      expect((await ask(tenant, { ...bearer, ...review })).body).toContain("only for probes");
      await converge(runtime, rendering(), epoch);
    });

    it("restarts a crashed API server and routes to it, without being called", async () => {
      const { runtime, tenant, instancesOf, inEffect, crash } = shared;
      const [server = ""] = await instancesOf("apiServer");
      const observed = async (): Promise<ComponentObservation | undefined> =>
        componentOf(await runtime.observe(tenant.id), "apiServer");
      expect(await observed()).toMatchObject({ ready: 1, restarts: 0 });
      await crash(server);
      await eventually(async () => expect(await observed()).toMatchObject({ ready: 0, crash: { cannotStart: false } }));
      await eventually(async () => expect(await observed()).toMatchObject({ ready: 1, restarts: 1, crash: null }));
      await inEffect(async () => expect((await ask(tenant, {})).status).toBe(200));
    });

    it("adds and drops a replica without one failed request", async () => {
      const { runtime, rendering, instancesOf } = shared;
      const expectNoFailedRequest = shared.keepBusy();
      for (const replicas of [2, 1]) {
        const seen = await converge(runtime, rendering({ replicas }), epoch);
        expect(componentOf(seen, "apiServer")).toMatchObject({ wanted: replicas, ready: replicas });
        expect(await instancesOf("apiServer")).toHaveLength(replicas);
      }
      await expectNoFailedRequest();
    });

    it("runs a new primer to its end, unrouted, before the API server that it is for", async () => {
      const { runtime, tenant, rendering, instancesOf } = shared;
      const [old] = await instancesOf("apiServer");
      const expectNoFailedRequest = shared.keepBusy();
      shared.spec = { featureGates: { APIResponseCompression: false } };
      // The primer alone refuses TLS 1.2, by which the real one is told from it below.
      const primed = withPrimerArgument(rendering(), "--tls-min-version=VersionTLS13");
      const stages = new Set<string>();
      await converge(runtime, primed, epoch, ({ apiServer, settled }) => stages.add(apiServer) && settled);
      expect([...stages]).toEqual(["priming", "starting", "serving"]);
      await expectNoFailedRequest();
      expect(await instancesOf("apiServer")).toEqual([expect.not.stringMatching(`^${old}$`)]);
      if (!shared.inMemory) expect((await ask(tenant, { maxVersion: "TLSv1.2" })).status).toBe(200);
      await converge(runtime, rendering(), epoch);
    });

    it("reports a primer that cannot start, and leaves the old API server serving", async () => {
      const { runtime, rendering, instancesOf } = shared;
      const servers = await instancesOf("apiServer");
      const broken = withPrimerArgument(rendering(changed), "--no-such-flag");
      const failed = await converge(
        runtime,
        broken,
        epoch,
        (seen) => !!componentOf(seen, "apiServer")?.crash?.cannotStart,
      );
      expect(failed).toMatchObject({ apiServer: "priming", settled: false });
      await converge(runtime, rendering(), epoch);
      expect(await instancesOf("apiServer")).toEqual(servers);
    });

    it.each(["priming", "starting"] as const)(
      "gives the log of a new API server that stays %s, and stops it when the former rendering is back",
      async (stage) => {
        const { runtime, tenant, rendering, instancesOf } = shared;
        const servers = await instancesOf("apiServer");
        const expectNoFailedRequest = shared.keepBusy();
        const unreadyLog = async (): Promise<string> =>
          (await runtime.logs(tenant.id, "apiServer", 200, { notReady: true })).join("\n");
        expect(await unreadyLog()).toBe("");
        // Without its API, the server waits for ever for a list of these policies.
        const gate = "--feature-gates=MutatingAdmissionPolicy=true";
        const hanging =
          stage === "priming"
            ? withPrimerArgument(rendering(changed), gate)
            : withArgument(rendering(), "apiServer", gate);
        await converge(runtime, hanging, epoch, ({ apiServer }) => apiServer === stage);
        await eventually(async () => expect(await unreadyLog()).toMatch(/^E\d{4} .*MutatingAdmissionPolicy/m));
        const seen = await runtime.observe(tenant.id);
        expect(seen).toMatchObject({ apiServer: stage, settled: false });
        expect(componentOf(seen, "apiServer")).toMatchObject({ ready: 1, crash: null });

        await converge(runtime, rendering(), epoch);
        expect(await unreadyLog()).toBe("");
        expect(await instancesOf("apiServer")).toEqual(servers);
        await expectNoFailedRequest();
      },
    );
  });
}
