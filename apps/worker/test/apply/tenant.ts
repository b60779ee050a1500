import { globSync, readFileSync } from "node:fs";
import { eventually, tenantClient } from "@airfield/testkit";
import { expect } from "vitest";

export const org = "default";
export const kubeSystem = { core: "/api/v1/namespaces/kube-system", apps: "/apis/apps/v1/namespaces/kube-system" };

const auditPolicy = {
  apiVersion: "audit.k8s.io/v1",
  kind: "Policy",
  rules: [{ level: "Metadata", verbs: ["create", "update", "patch", "delete"], omitStages: ["RequestReceived"] }],
};

export function manifestOf(...objects) {
  return objects.map((object) => JSON.stringify(object)).join("\n---\n");
}

export function configMap(name, data = { key: "value" }, namespace = "default") {
  return { apiVersion: "v1", kind: "ConfigMap", metadata: { name, namespace }, data };
}

export const namespace = (name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } });

export function definition(kind) {
  const plural = `${kind.toLowerCase()}s`;
  const spec = { type: "object", properties: { size: { type: "integer" } } };
  const schema = { openAPIV3Schema: { type: "object", properties: { spec } } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.example.test` },
    spec: {
      group: "example.test",
      scope: "Namespaced",
      names: { kind, plural },
      versions: [{ name: "v1", served: true, storage: true, schema }],
    },
  };
}

/** Every row of every table, with the transaction that last wrote it. */
export async function dumpDatabase(platform) {
  const tables = await platform.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'");
  const rows = {};
  for (const { tablename } of tables) {
    rows[tablename] = await platform.sql(`SELECT xmin::text, t::text FROM "${tablename}" t ORDER BY 2`);
  }
  return rows;
}

/** Ways to look at what Airfield says of a cluster's sets. */
export function setsOf(platform, ref) {
  return {
    sets: async () =>
      Object.fromEntries((await platform.api.clusters.sets.query(ref)).items.map((set) => [set.name, set])),
    results: async (set) =>
      Object.fromEntries(
        (await platform.api.clusters.objects.query({ ...ref, set })).items.map((item) => [
          `${item.kind}/${item.name}`,
          item,
        ]),
      ),
    condition: async () =>
      (await platform.api.clusters.get.query(ref)).status.conditions.find(({ type }) => type === "ManifestsApplied"),
  };
}

export function bundlesOf({ api }) {
  return {
    create: (name, objects, author = api) =>
      author.bundles.create.mutate({ org, name, cluster: "shop", manifest: manifestOf(...objects) }),
    update: (name, objects) => api.bundles.update.mutate({ org, name, manifest: manifestOf(...objects) }),
  };
}

/** Every write that an agent has sent to a cluster that logs them, refused ones and those that changed nothing included, but no dry run. */
export function writesTo(platform, id, agent = /^airfield$/) {
  const [log] = globSync(`${platform.home}/**/${id}/**/audit.log`);
  const entries = readFileSync(log, "utf8").split("\n").slice(0, -1);
  return entries
    .map((line) => JSON.parse(line))
    .filter(({ userAgent, requestURI }) => agent.test(userAgent) && !requestURI.includes("dryRun="));
}

/** A ready cluster that logs every write, and ways to look at it as its admin. */
export async function createTenant(platform, name, { spec = {}, labels = {} } = {}) {
  const ref = { org, name };
  const { id } = await platform.api.clusters.create.mutate({ ...ref, labels, spec: { ...spec, auditPolicy } });
  await platform.ready(name);
  const { kubeconfig } = await platform.api.clusters.kubeconfig.mutate(ref);
  const client = tenantClient(kubeconfig, { keepAlive: true });
  const send = async (method, path, body) => {
    const response = await client.send(method, path, body);
    expect(response.status, response.body).toBeLessThan(300);
    return JSON.parse(response.body);
  };
  const get = async (path) => {
    const { status, body } = await client.send("GET", path);
    expect([200, 404]).toContain(status);
    return status === 200 ? JSON.parse(body) : undefined;
  };
  return {
    id,
    ref,
    kubeconfig,
    send,
    get,
    async edit(path, change) {
      const object = await get(path);
      change(object);
      return send("PUT", path, object);
    },
    sync: () => platform.api.clusters.sync.mutate(ref),
    ...setsOf(platform, ref),
    writes: () => writesTo(platform, id),
    /** Waits until no apply runs or is due, and health has been checked since the last. */
    idle: () =>
      eventually(async () => {
        const { applyJobs } = platform.core.store;
        const [job] = await platform.sql(
          `SELECT * FROM "ApplyJob" JOIN "Lease" USING ("clusterId") WHERE kind = 'apply' AND "clusterId" = $1 AND "expiresAt" < now()`,
          [id],
        );
        expect(job).toMatchObject({ retryAt: null, inputs: await applyJobs.currentInputs(id) });
        const { basis, last } = await platform.core.store.health.toCheck(id);
        expect(last.basis).toBe(basis);
      }),
    close: () => client.close(),
  };
}

export function untilBundle(platform, name, ...states) {
  return eventually(async () => {
    const bundle = await platform.api.bundles.get.query({ org, name });
    expect(
      bundle.clusters.map(({ state }) => state),
      JSON.stringify(bundle.clusters),
    ).toEqual(states);
    return bundle;
  });
}

export async function removeBundle(platform, name, options = {}) {
  await platform.api.bundles.delete.mutate({ org, name, ...options });
  await eventually(async () => {
    const { items } = await platform.api.bundles.list.query({ org });
    expect(items.filter((bundle) => bundle.name === name)).toEqual([]);
  });
}

/** So that the next test finds the cluster without them. */
export async function removeAllBundles(platform) {
  for (const { name } of (await platform.api.bundles.list.query({ org })).items) await removeBundle(platform, name);
}
