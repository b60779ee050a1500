import { KubernetesError } from "@airfield/k8s";
import { startSimulation } from "@airfield/testkit/simulation";
import { afterEach, beforeEach, expect, it } from "vitest";
import { backUp, expectEnded } from "../backups/simulated.ts";
import { createChart } from "./charts.ts";
import { helmHook, job, jobRef, pod, runJobsIn } from "./helm-hooks.ts";
import { bundlesOf, configMap, dumpDatabase, manifestOf, org, setsOf } from "./tenant.ts";

const ref = { org, name: "shop" };
const fleeting = { completions: 0, ttlSecondsAfterFinished: 0 };
let sim, id, tenant, jobs, create, update;

const standing = async () => (await setsOf(sim, ref).sets())["bundle/app"];
const live = (name) => tenant.objects.get({ apiVersion: "v1", kind: "ConfigMap", namespace: "default", name });
const bundlesLeft = async () => (await sim.api.bundles.list.query({ org })).items;
const eventsAbout = async (text) =>
  (await sim.api.events.list.query({ org, clusterId: id, limit: 500 })).items.filter(({ data }) =>
    data.message.includes(text),
  );

async function sync(more = {}) {
  await sim.api.clusters.sync.mutate({ ...ref, ...more });
  await sim.advance("2s");
}

beforeEach(async () => {
  sim = await startSimulation();
  ({ id } = await sim.api.clusters.create.mutate({ ...ref, labels: { tier: "web" } }));
  await sim.ready(ref.name);
  tenant = sim.tenant(id);
  jobs = runJobsIn(tenant);
  ({ create, update } = bundlesOf(sim));
});
afterEach(() => sim.close());

it("runs each once though a worker dies before or after every write", async () => {
  const events = ["install", "upgrade", "delete"].flatMap((action) => [`pre-${action}`, `post-${action}`]);
  const objects = (value) => [
    configMap("main", { value }),
    job("seed", fleeting),
    ...events.map((event, index) =>
      index % 2 ? helmHook(job(event, fleeting), event) : helmHook(job(event), event, { policy: "hook-succeeded" }),
    ),
  ];
  let [crashes, justArrived] = [0, false];
  // Each write is cut off once before it arrives. When it has arrived, the worker dies at its next request.
  const tries = new Map();
  tenant.intercept(({ method = "GET", path, query, body }) => {
    if (!justArrived) {
      if (method === "GET" || query?.dryRun) return;
      const write = JSON.stringify([method, path, body]);
      tries.set(write, (tries.get(write) ?? 0) + 1);
      justArrived = tries.get(write) === 2;
      if (tries.get(write) > 1) return;
    }
    justArrived = false;
    crashes += 1;
    const [worker] = sim.workers();
    sim.startWorker();
    return worker.crash();
  });
  const until = async (done) => {
    for (let round = 0; !(await done()); round += 1) {
      expect(round, JSON.stringify(await standing())).toBeLessThan(60);
      await sim.advance("11s");
    }
  };
  const applied = async () => (await standing())?.state === "applied";

  await create("app", objects("old"));
  await until(applied);
  await until(() => tenant.objects.get(jobRef("seed")) === undefined);
  await update("app", objects("new"));
  await until(applied);
  await sim.api.bundles.delete.mutate({ org, name: "app" });
  await until(async () => (await bundlesLeft()).length === 0);
  expect(jobs.started.join(" ")).toBe(
    "pre-install seed post-install pre-upgrade seed post-upgrade pre-delete post-delete",
  );
  expect(tenant.objects.list(jobRef(""))).toEqual([]);
  expect(crashes).toBeGreaterThan(30);
});

it("goes by what each cluster has installed", async () => {
  const manifest = (value) =>
    manifestOf(
      configMap("main", { value }),
      ...["install", "upgrade", "delete"].map((action) => helmHook(job(action), `pre-${action}`)),
    );
  const other = await sim.api.clusters.create.mutate({ org, name: "other" });
  await sim.ready("other");
  const theirs = runJobsIn(sim.tenant(other.id));
  await sim.api.bundles.create.mutate({ org, name: "app", manifest: manifest("old"), selector: { tier: "web" } });
  await sim.advance("2s");
  await sim.api.bundles.update.mutate({ org, name: "app", manifest: manifest("new") });
  for (const tier of ["web", "data", "web"]) {
    await sim.api.clusters.update.mutate({ org, name: "other", labels: { tier } });
    await sim.advance("3s");
  }
  expect([jobs.started, theirs.started]).toEqual([
    ["install", "upgrade"],
    ["install", "delete", "install"],
  ]);

  // A cluster that the bundle leaves never gets its new content.
  const next = manifestOf(configMap("main"), helmHook(job("unknown"), "pre-delete"));
  await sim.api.bundles.update.mutate({ org, name: "app", manifest: next, cluster: "other" });
  await sim.advance("3s");
  expect(jobs.started.slice(2)).toEqual(["delete"]);
});

it("reports a hook that is overdue, rests, and goes on if it ends well after all", async () => {
  await create("app", [configMap("main"), helmHook(job("check", {}), "post-install", { policy: "hook-failed" })]);
  await sim.advance("290s");
  expect(await standing()).toMatchObject({ state: "applying", message: expect.stringContaining("Job default/check") });
  expect(live("main")).toBeDefined();
  await sim.advance("30s");
  expect(await standing()).toMatchObject({ state: "failed", message: expect.stringContaining("not finished in 5m") });

  const rows = async () =>
    (({ ApplyJob, AppliedObject, BundleRelease }) => [ApplyJob, AppliedObject, BundleRelease])(await dumpDatabase(sim));
  const before = [await rows(), tenant.writes.length];
  await sim.advance("3m");
  expect([await rows(), tenant.writes.length]).toEqual(before);
  await sync();
  expect(await eventsAbout("not finished in")).toHaveLength(1);

  jobs.end("check");
  await sim.advance("1m");
  expect([(await standing()).state, jobs.started]).toEqual(["applied", ["check"]]);
});

it("cleans up after a failure by the policies, and brings back what a retry needs", async () => {
  const policy = "hook-succeeded,hook-failed";
  await create("app", [
    configMap("main"),
    helmHook(configMap("account"), "pre-install", { weight: 1, policy }),
    helmHook(job("first"), "pre-install", { weight: 2, policy }),
    helmHook(job("second", {}), "pre-install", { weight: 3, policy }),
  ]);
  await sim.advance("2s");
  jobs.end("second", "Failed");
  await sim.advance("3m");
  expect([live("main"), live("account"), ...tenant.objects.list(jobRef(""))]).toEqual([undefined, undefined]);
  expect(await eventsAbout("hook failed")).toHaveLength(1);

  await sync();
  expect([jobs.started, live("account")?.kind]).toEqual([["first", "second", "second"], "ConfigMap"]);
  tenant.objects.delete(jobRef("second"));
  await sim.advance("10s");
  expect((await standing()).message).toContain("was removed before it finished");

  await sync({ skipHelmHook: "app" });
  expect([(await standing()).state, live("main")?.kind, jobs.started.length]).toEqual(["applied", "ConfigMap", 3]);
  expect(await eventsAbout("was skipped")).toHaveLength(1);
  await expect(sync({ skipHelmHook: "app" })).rejects.toThrow("No Helm hook holds up bundle/app in shop");
});

it("lets a hook at work end before a newer revision begins, and drops one that has not started", async () => {
  const objects = (name) => [configMap("main", { name }), helmHook(job(name, {}), "pre-install")];
  await create("app", objects("unstarted"));
  await sim.advance("2s");
  await update("app", objects("working"));
  await sim.advance("2s");
  expect(tenant.objects.get(jobRef("unstarted"))).toBeUndefined();

  const { metadata, ...rest } = pod("working-1");
  const labels = { "batch.kubernetes.io/job-name": "working" };
  const working = tenant.objects.put({ ...rest, metadata: { ...metadata, labels }, status: { phase: "Running" } });
  await update("app", objects("newest"));
  await sim.advance("30s");
  expect([jobs.started, (await standing()).message]).toEqual([
    ["unstarted", "working"],
    expect.stringContaining("earlier revision"),
  ]);

  jobs.end("working");
  await sim.advance("11s");
  expect(tenant.objects.list(jobRef("")).map((each) => each.metadata.name)).toEqual(["newest"]);

  tenant.objects.put({
    ...working,
    metadata: { ...working.metadata, labels: { "batch.kubernetes.io/job-name": "newest" } },
  });
  await sync({ skipHelmHook: "app" });
  expect([(await standing()).state, tenant.objects.list(jobRef(""))]).toEqual(["applied", []]);
});

it("goes on when a clean-up is refused, says so once, and makes up for it", async () => {
  const stop = tenant.intercept(({ method }) => {
    if (method === "DELETE") throw new KubernetesError(500, "InternalError", "not now");
  });
  await create("app", [configMap("main"), helmHook(configMap("rights"), "pre-install", { policy: "hook-succeeded" })]);
  await sim.advance("20s");
  expect([(await standing()).state, live("main")?.kind]).toEqual(["failed", "ConfigMap"]);
  expect(await eventsAbout("not now")).toHaveLength(1);
  stop();
  await sync();
  expect([(await standing()).state, live("rights")]).toEqual(["applied", undefined]);
});

it("makes up for a failed post-install hook with the next revision, without installing again", async () => {
  const objects = (spec) => [helmHook(job("prepare"), "pre-install"), helmHook(job("fill", spec), "post-install")];
  await create("app", objects({}));
  await sim.advance("2s");
  jobs.end("fill", "Failed");
  await sim.advance("5s");
  await update("app", objects({ completions: 0 }));
  await sim.advance("3s");
  expect([(await standing()).state, jobs.started]).toEqual(["applied", ["prepare", "fill", "fill"]]);
});

it("offers a way past a delete hook that the cluster refuses", async () => {
  await create("app", [configMap("main"), helmHook(job("farewell"), "pre-delete,post-delete")]);
  await sim.settle();
  tenant.intercept(({ method, path }) => {
    if (method === "PATCH" && path.includes("/jobs/")) throw new KubernetesError(403, "Forbidden", "no Jobs here");
  });
  await sim.api.bundles.delete.mutate({ org, name: "app" });
  await sim.advance("5s");
  expect(await standing()).toMatchObject({
    state: "failed",
    message: expect.stringMatching(/no Jobs here.*--skip-hook app/),
  });
  expect(live("main")).toBeDefined();
  await sync({ skipHelmHook: "bundle/app" });
  expect([live("main"), (await standing()).state]).toEqual([undefined, "failed"]);
  await sync({ skipHelmHook: "app" });
  expect(await bundlesLeft()).toEqual([]);
});

it("runs a hook in a namespace that the manifest names and somebody else made", async () => {
  const space = { apiVersion: "v1", kind: "Namespace", metadata: { name: "theirs" } };
  tenant.objects.put(space);
  await create("app", [space, helmHook(configMap("early"), "pre-install"), configMap("main")]);
  await sim.advance("2s");
  expect([live("early")?.kind, live("main")?.kind]).toEqual(["ConfigMap", "ConfigMap"]);
});

it("keeps what a hook made until the bundle leaves, and never empties a claim for the next run", async () => {
  const claim = { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: { name: "data", namespace: "default" } };
  const lasting = helmHook(claim, "pre-install,pre-upgrade");
  const uidOfClaim = () => tenant.objects.get({ ...claim, ...claim.metadata }).metadata.uid;
  await create("app", [lasting, helmHook(configMap("password"), "pre-install")]);
  await sim.advance("2s");
  const uid = uidOfClaim();
  await update("app", [lasting, configMap("main")]);
  await sim.advance("2s");
  expect([uidOfClaim(), live("password")?.kind]).toEqual([uid, "ConfigMap"]);

  await sim.api.bundles.delete.mutate({ org, name: "app" });
  await sim.advance("2s");
  expect([uidOfClaim(), live("password"), await bundlesLeft()]).toEqual([uid, undefined, []]);
});

it("makes, once, a Job that a new render of the same content names anew", async () => {
  const files = {
    "templates/migrate.yaml": JSON.stringify(job("migrate-{{ .Release.Revision }}", fleeting)),
    "templates/seed.yaml": JSON.stringify(job("seed", fleeting)),
  };
  await createChart(sim, "app", files, { values: "proxy: <<cluster.kubeProxy>>" });
  await sim.advance("5s");
  await sim.api.clusters.update.mutate({ ...ref, spec: { addons: { kubeProxy: { enabled: false } } } });
  await sim.advance("10s");
  await sim.api.bundles.update.mutate({ org, name: "app" });
  await sim.advance("1m");
  expect(jobs.started.toSorted()).toEqual(["migrate-1", "migrate-2", "seed"]);
  expect([await standing(), tenant.objects.list(jobRef(""))]).toMatchObject([{ state: "applied", total: 2 }, []]);
});

it("says once that a Job cannot be given its time to live", async () => {
  const stop = tenant.intercept(({ method, body }) => {
    if (method === "PATCH" && JSON.stringify(body).includes('"ttlSecondsAfterFinished":0'))
      throw new KubernetesError(500, "InternalError", "not now");
  });
  await create("app", [job("seed", fleeting)]);
  await sim.advance("20s", { every: "1s" });
  expect(await eventsAbout("not now")).toHaveLength(1);
  stop();
  await sync();
  expect([(await standing()).state, jobs.started, tenant.objects.list(jobRef(""))]).toEqual(["applied", ["seed"], []]);
});

it("shows the failure of a delete hook that the inventory has as an ordinary object", async () => {
  await create("app", [configMap("main"), job("farewell")]);
  await sim.advance("2s");
  // The cluster never gets this revision's inventory, as when an earlier release or a restore made the entry.
  await update("app", [configMap("main"), helmHook(job("farewell", {}), "pre-delete")]);
  await sim.sql(`UPDATE "BundleRelease" SET "renderId" =
    (SELECT "contentId" FROM "BundleRevision" ORDER BY revision DESC LIMIT 1)`);
  await sim.api.bundles.delete.mutate({ org, name: "app" });
  await sim.advance("2s");
  jobs.end("farewell", "Failed");
  await sim.advance("1m");
  expect(await standing()).toMatchObject({ state: "failed", message: expect.stringContaining("hook failed") });
  await sync({ skipHelmHook: "app" });
  expect([await bundlesLeft(), tenant.objects.list(jobRef(""))]).toEqual([[], []]);
});

it("removes an object that turns out to be a hook for tests", async () => {
  await create("app", [configMap("probe")]);
  await sim.advance("2s");
  await update("app", [helmHook(configMap("probe"), "test")]);
  await sim.advance("2s");
  expect([live("probe"), await standing()]).toMatchObject([undefined, { state: "applied", total: 0 }]);
});

it("installs as for the first time after a restore to before the installation", async () => {
  const managedFields = [{ manager: "airfield", operation: "Apply", apiVersion: "v1" }];
  const metadata = { name: "any", namespace: "default", annotations: { "airfield/set": "join" }, managedFields };
  await sim.data(id).put({ "configmaps/default/any": JSON.stringify({ ...configMap("any"), metadata }) });
  const { id: backupId } = await backUp(sim, ref.name);
  await createChart(sim, "app", {
    "templates/main.yaml": JSON.stringify(configMap("main", { first: "{{ .Release.IsInstall }}" })),
    "templates/fixed.yaml": JSON.stringify(configMap("fixed")),
    "templates/prepare.yaml": JSON.stringify(helmHook(job("prepare", {}), "pre-install")),
  });
  await sim.advance("3s");
  jobs.end("prepare");
  await sim.advance("5s");
  await sim.api.bundles.update.mutate({ org, name: "app", values: "a: b" });
  await sim.advance("3s");
  expect(live("main").data.first).toBe("false");

  await sim.api.backups.restore.mutate({ ...ref, backupId, backup: false });
  for (const name of ["main", "fixed"]) tenant.objects.delete({ ...jobRef(name), apiVersion: "v1", kind: "ConfigMap" });
  tenant.objects.delete(jobRef("prepare"));
  await expectEnded(sim, ref.name);
  await sim.advance("3s");
  expect([jobs.started, live("main"), live("fixed")]).toEqual([["prepare", "prepare"], undefined, undefined]);
  jobs.end("prepare");
  await sim.advance("5s");
  expect([(await standing()).state, live("main").data.first]).toEqual(["applied", "true"]);
});
