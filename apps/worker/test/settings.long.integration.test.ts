import { readFileSync } from "node:fs";
import { join } from "node:path";
import { systemClock } from "@airfield/domain";
import { eventually, kubectl, pidsOf, startPlatform } from "@airfield/testkit";
import { expect, it, onTestFinished } from "vitest";
import { conditionOf, kubeconfigOf, org, startTraffic, statusOf, untilRolledBack } from "./support.ts";

async function ownPlatform(options = {}) {
  const platform = await startPlatform(options);
  onTestFinished(() => platform.close());
  return platform;
}

it("runs CronJobs in the cluster's time zone, restarting only what the dry run said", async () => {
  const platform = await ownPlatform();
  const name = "punctual";
  const { id } = await platform.api.clusters.create.mutate({ org, name });
  await platform.ready(name);
  const spec = { timeZone: "Etc/GMT-12" };
  const { plan } = await platform.api.clusters.update.mutate({ org, name, spec, dryRun: true });
  expect(plan).toMatchObject({
    changes: [{ field: "spec.timeZone", before: "UTC" }],
    restarts: ["controllerManager"],
  });
  const servers = await pidsOf(platform.home, id, "kube-apiserver");
  await platform.api.clusters.update.mutate({ org, name, spec });
  await platform.ready(name);
  expect(await pidsOf(platform.home, id, "kube-apiserver")).toEqual(servers);

  const kubeconfig = await kubeconfigOf(platform, name);
  const run = async (...args) => (await kubectl(kubeconfig, args)).stdout;
  const hoursAround = (offset) => [23, 0, 1].map((step) => (new Date().getUTCHours() + offset + step) % 24).join(",");
  // A run in the past makes the controller catch up at once, instead of at the next minute.
  const status = JSON.stringify({ status: { lastScheduleTime: new Date(Date.now() - 300_000).toISOString() } });
  for (const [job, offset] of [
    ["utc", 0],
    ["local", 12],
  ]) {
    await run("create", "cronjob", job, "--image=none", `--schedule=* ${hoursAround(offset)} * * *`);
    await run("patch", "cronjob", job, "--subresource=status", "--type=merge", "-p", status);
  }
  await eventually(async () => (await run("get", "jobs", "-o", "name")).includes("/local-"));
  expect(await run("get", "jobs", "-o", "name")).not.toContain("/utc-");
});

it("stops a cluster that its settings never let start, and starts it once they are corrected", async () => {
  const platform = await ownPlatform();
  const name = "misspelt";
  const spec = { extraArgs: { controllerManager: ["--controllers=nosuch"] } };
  const { id } = await platform.api.clusters.create.mutate({ org, name, spec });
  await eventually(async () => (await statusOf(platform, name)).failedGeneration === 1);
  await eventually(async () => (await pidsOf(platform.home, id)).length === 0);
  expect(conditionOf(await statusOf(platform, name), "SpecApplied")).toMatchObject({
    reason: "CannotStart",
    message: expect.stringContaining("nosuch"),
  });
  await platform.api.clusters.update.mutate({ org, name, spec: { extraArgs: null } });
  await platform.ready(name);
});

it("rolls back a change with which the API server runs but never gets ready, with its last error", async () => {
  const name = "shop";
  // Airfield turns a gate's API on with it. Without that, the API server waits for the API for ever.
  const withoutApis = (started) =>
    started && {
      ...started,
      args: started.args.filter((arg) => !arg.startsWith("--runtime-config=")),
      primer: withoutApis(started.primer),
    };
  const wrapRuntime = (runtime) => ({
    ...runtime,
    apply: (rendering, epoch) =>
      runtime.apply({ ...rendering, processes: rendering.processes.map(withoutApis) }, epoch),
  });
  const platform = await ownPlatform({ worker: false, wrapRuntime });
  let aheadMs = 0;
  platform.startWorker({ clock: { now: () => new Date(Date.now() + aheadMs), sleep: systemClock.sleep } });
  const { id } = await platform.api.clusters.create.mutate({ org, name, spec: { version: "1.34" } });
  const { generation } = await platform.ready(name);
  const kubeconfig = await kubeconfigOf(platform, name);
  const servers = await pidsOf(platform.home, id, "kube-apiserver");
  const traffic = startTraffic(() => kubeconfig);

  const manifest = readFileSync(join(import.meta.dirname, "fixtures/gate-without-api.yaml"), "utf8");
  await platform.api.clusters.applyManifest.mutate({ org, manifest });
  // Minutes after a start, only the error that repeats can be the last. This waits out the one that comes once.
  await eventually(async () => {
    const lines = await platform.runtime.logs(id, "apiServer", 200, { notReady: true });
    expect(lines.join("\n")).toMatch(/Found stale data.*^E\d{4}[^\n]*MutatingAdmissionPolicy/ms);
  });
  expect(await statusOf(platform, name)).toMatchObject({ phase: "Updating", failedGeneration: null });

  aheadMs = 181_000;
  expect(conditionOf(await untilRolledBack(platform, name, generation + 1), "SpecApplied")).toMatchObject({
    reason: "RolledBack",
    message: expect.stringMatching(
      /never became ready\. (?!E\d{4}).*MutatingAdmissionPolicy.*in effect for spec\.featureGates/,
    ),
  });
  expect((await traffic.stop()).failures).toEqual([]);
  expect(await pidsOf(platform.home, id, "kube-apiserver")).toEqual(servers);
});
