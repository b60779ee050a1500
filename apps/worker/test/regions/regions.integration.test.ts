import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  newId,
  parseClusterSpec,
  parseKubernetesSettings,
  poolOrganizationId,
  regionKubeconfigContext,
  uncheckedRegion,
} from "@airfield/domain";
import { checkRegion } from "@airfield/reconciler";
import { eventually, freePort } from "@airfield/testkit";
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { createTenant, org, remove, startLightPlatform, untilGone } from "../datastores/support.ts";
import { kubeconfigFor, onNodePorts, startLine, untilRegion } from "./support.ts";

const token = "the-management-token";
let p;
let regions;
let closed;

beforeAll(async () => {
  p = await startLightPlatform();
  ({ regions } = p.api.admin);
  closed = { server: `https://127.0.0.1:${await freePort()}` };
});
afterEach(() => p.stopWorkers());
afterAll(() => p?.close());

/** As if it had passed the permission check. */
async function insertRegion(name: string, maxClusters: number | null, cluster = closed): Promise<string> {
  const id = newId("g");
  const sealedKubeconfig = p.core.sealer.seal(kubeconfigFor(cluster, { token }), regionKubeconfigContext(id));
  const fixed = { access: "kubeconfig", description: "", options: parseKubernetesSettings(onNodePorts) };
  await p.core.store.regions.insert({
    ...fixed,
    id,
    name,
    maxClusters,
    sealedKubeconfig,
    health: uncheckedRegion(new Date()),
  });
  return id;
}

const create = (name: string, spec = {}) => p.api.clusters.create.mutate({ org, name, spec });

describe("a kubeconfig", () => {
  const adding = (kubeconfig: string) => regions.add.mutate({ name: "east", kubeconfig });

  it("that would have a worker run or read something is refused, by the name of its field", async () => {
    p.startWorker({ runtime: p.runtime });
    const marker = join(p.home, "ran");
    const file = join(p.home, "credential");
    const refused = [
      [{}, { exec: { command: "touch", args: [marker] } }, '"exec" runs a program'],
      [{}, { "auth-provider": { name: "oidc" } }, '"auth-provider" needs a plugin'],
      [{}, { tokenFile: file }, '"tokenFile" names a file'],
      [{}, { "client-certificate": file }, '"client-certificate" names a file'],
      [{}, { "client-key": file }, '"client-key" names a file'],
      [{ "certificate-authority": file }, {}, '"certificate-authority" names a file'],
      [{ "insecure-skip-tls-verify": true }, {}, '"insecure-skip-tls-verify" would send'],
      [{ server: closed.server.replace("https", "http") }, {}, "must be an https:// URL"],
      [{ "certificate-authority-data": "none" }, {}, "must be PEM in base64"],
      [{}, { token: "" }, "no usable credentials"],
      [{}, {}, "Region east cannot be reached"],
    ];
    for (const [cluster, user, message] of refused) {
      const error = await adding(kubeconfigFor({ ...closed, ...cluster }, { token, ...user })).catch((each) => each);
      expect(error.data).toMatchObject({
        httpStatus: 400,
        issues: [{ field: "kubeconfig", message: expect.stringContaining(message) }],
      });
    }
    await expect(adding(`token: [${token}`)).rejects.toThrow(/^kubeconfig: This is not a kubeconfig in YAML or JSON.$/);
    await expect(adding("#".repeat(65 * 1024))).rejects.toThrow(/^kubeconfig: /);
    await expect(regions.add.mutate({ name: "east" })).rejects.toThrow("Give either a kubeconfig");
    await expect(regions.add.mutate({ name: "east", inCluster: true })).rejects.toThrow("does not run in a pod");
    expect(existsSync(marker)).toBe(false);
    expect(await p.sql(`SELECT id FROM "Region" UNION SELECT id FROM "RegionCandidate"`)).toEqual([{ id: "local" }]);
  });

  it("reaches the worker sealed, and not in the job", async () => {
    const ask = vi.spyOn(p.core.jobs, "ask");
    onTestFinished(() => ask.mockRestore());
    const refusal = expect(adding(kubeconfigFor(closed, { token }))).rejects.toThrow("cannot be reached");
    await eventually(() => ask.mock.calls.length > 0);
    const [{ regionId, sealedKubeconfig }] = await p.sql(`SELECT * FROM "RegionCandidate"`);
    expect(JSON.stringify([ask.mock.calls, sealedKubeconfig])).not.toContain(token);
    expect(p.keyring.unseal(sealedKubeconfig, regionKubeconfigContext(regionId))).toContain(token);
    p.startWorker({ runtime: p.runtime });
    await refusal;
  });
});

it("finishes one region's work while more of another's waits than a worker has slots", async () => {
  const line = await startLine();
  onTestFinished(() => line.close());
  await insertRegion("silent", null, { server: line.url });
  const names = Array.from({ length: 12 }, (_, index) => `silent-${index}`);
  for (const name of names) await create(name, { region: "silent" });
  for (const name of names.slice(0, 6)) await remove(p, name);
  p.startWorker({ runtime: p.runtime });
  const tenant = await createTenant(p, "served", { spec: { region: "local" } });
  await remove(p, "served");
  await untilGone(p, tenant);
  await untilRegion(p, "silent", { healthy: false, clusters: 12 });

  for (const name of names.slice(6)) await remove(p, name);
  await regions.remove.mutate({ region: "silent", lost: true });
  await untilRegion(p, "silent", { clusters: 0 });
});

it("counts a region as healthy for as long as one worker can use it", async () => {
  const id = await insertRegion("shared", null);
  const look = async (workerName: string, list: () => Promise<string[]>) => {
    const runtimes = { of: () => ({ list }), driver: { inspect: async () => ({}) } };
    const settings = { AIRFIELD_DATASTORE_CHECK_INTERVAL: 60 };
    const services = { ...p.core, settings, runtimes, workerName };
    return (await checkRegion(services, await p.core.store.regions.find(id), false)).health.cause?.code;
  };
  const [well, cutOff] = [async () => [], () => Promise.reject(new Error("No route."))];
  expect([await look("a", well), await look("b", cutOff)]).toEqual([undefined, undefined]);
  expect([await look("a", cutOff), await look("b", cutOff)]).toEqual(["Unavailable", "Unavailable"]);
  expect([await look("b", well), await look("a", cutOff)]).toEqual([undefined, undefined]);
  await regions.remove.mutate({ region: id });
});

it("does not let a slow check overwrite what a later one found", async () => {
  const id = await insertRegion("overtaken", null);
  const before = await p.core.store.regions.find(id);
  const failWith = (code) => {
    const list = () => Promise.reject(new Error("No route."));
    const runtimes = { of: () => ({ list }), driver: { inspect: async () => ({ cause: { code, detail: "" } }) } };
    return checkRegion({ ...p.core, runtimes, workerName: "a" }, before, false);
  };
  await failWith("Unauthorized");
  expect((await failWith("TimedOut")).health.cause?.code).toBe("Unauthorized");
  expect((await p.core.store.regions.find(id)).health.cause.code).toBe("Unauthorized");
  await regions.remove.mutate({ region: id });
});

it("gives a pooled plane no place of a cluster's, and does not remove a region from under it", async () => {
  const regionId = await insertRegion("pooled", 1);
  await p.core.store.planes.ensureHolder();
  const plane = { name: "plane", labels: {}, spec: parseClusterSpec({}).spec, templateRevision: 1 };
  await p.core.store.clusters.insert({
    ...plane,
    organizationId: poolOrganizationId,
    regionId,
    preferredDatastore: null,
  });
  expect(await regions.get.query({ region: "pooled" })).toMatchObject({ clusters: 0, closedBecause: null });
  expect(await regions.remove.mutate({ region: "pooled", lost: true })).toMatchObject({ state: "lost" });
});

describe("placement", () => {
  beforeAll(async () => {
    await insertRegion("east", 3);
    await insertRegion("west", 2);
  });

  it("prefers a region with a datastore, and then the one with most places left", async () => {
    await regions.update.mutate({ region: "local", maxClusters: 1 });
    expect((await create("a")).status.region).toBe("local");
    await p.api.admin.datastores.tie.mutate({ datastore: "local", region: null });
    expect((await create("b")).status.region).toBe("east");
    expect((await create("c")).status.region).toBe("west");
  });

  it("refuses a region that is unknown, full or cordoned, and names the open ones", async () => {
    await regions.cordon.mutate({ region: "west" });
    const remedy = "Use east, or leave the field out.";
    await expect(create("d", { region: "north" })).rejects.toThrow(`spec.region: There is no region north. ${remedy}`);
    await expect(create("d", { region: "local" })).rejects.toThrow(`Region local is full. ${remedy}`);
    await expect(create("d", { region: "west" })).rejects.toThrow(`Region west is cordoned. ${remedy}`);
    expect((await p.api.regions.list.query()).items).toMatchObject([
      { name: "east", closedBecause: null },
      { name: "local", closedBecause: "Region local is full." },
      { name: "west", closedBecause: "Region west is cordoned." },
    ]);
  });

  it("refuses what the region cannot run, and a move to another", async () => {
    const endpoint = { allowedCidrs: ["192.0.2.0/24"] };
    await expect(create("d", { region: "east", endpoint })).rejects.toThrow("spec.endpoint.allowedCidrs: This region");
    const update = (spec) => p.api.clusters.update.mutate({ org, name: "b", spec });
    await expect(update({ endpoint })).rejects.toThrow("spec.endpoint.allowedCidrs: This region");
    await expect(update({ region: "west" })).rejects.toThrow("the cluster runs in east");
    expect(await update({ region: "east" })).toMatchObject({ generation: 1 });
  });

  it("holds a region's limit when creates race, and opens again with uncordon", async () => {
    const racing = await Promise.allSettled(["d", "e", "f", "g", "h"].map((name) => create(name)));
    expect(racing.flatMap(({ value }) => value?.status.region ?? [])).toEqual(["east", "east"]);
    expect(racing.find(({ reason }) => reason).reason.message).toContain("No region takes new clusters");
    await regions.uncordon.mutate({ region: "west" });
    expect((await create("i")).status.region).toBe("west");
  });

  it("does not tie a datastore away from the clusters that have data on it", async () => {
    const { id } = await p.api.clusters.get.query({ org, name: "b" });
    await p.core.store.placements.place(id, (await p.core.store.datastores.findByName("local")).id);
    const tie = (region: string) => p.api.admin.datastores.tie.mutate({ datastore: "local", region });
    await expect(tie("west")).rejects.toThrow("Clusters of east have their data on local");
    expect(await tie("east")).toMatchObject({ region: "east" });
    expect(await regions.get.query({ region: "west" })).toMatchObject({ datastores: [] });
  });
});

it("is driven from the CLI", async () => {
  async function cli(command: string): Promise<string> {
    const { code, stdout, stderr } = await p.cli(command);
    expect(code, stderr).toBe(0);
    return stdout;
  }
  await cli("admin region update west --max-clusters none --description Lisbon");
  expect(JSON.parse(await cli("cluster create j --region west -o json")).status.region).toBe("west");
  expect(await cli("admin region cordon west")).toContain("Region west is cordoned.");
  expect(await cli("region list")).toMatch(/west +Lisbon .*cordoned/);
  expect(await cli("admin region get east")).toMatch(/3 of 3.*type: NodePort/s);
  expect(await cli("admin datastore tie local")).toContain("serves any region");
  const plan = await cli("admin plan create pro --cpu 0.5 --memory 1GiB --memory-limit 4GiB -o json");
  expect(JSON.parse(plan).resources).toEqual({ cpuMillis: 500, memoryMiB: 1024, memoryLimitMiB: 4096 });
});
