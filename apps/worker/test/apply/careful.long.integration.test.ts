import { readFileSync } from "node:fs";
import { TenantApi } from "@airfield/k8s";
import { applyCluster } from "@airfield/reconciler";
import { eventually, kubectl, startPlatform } from "@airfield/testkit";
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { closeWorkerServices, openWorkerServices } from "../../src/worker.ts";
import { configMaps } from "../support.ts";
import { configMap, createTenant, definition, manifestOf, namespace, org } from "./tenant.ts";

const apps = "/apis/apps/v1/namespaces/default";
const core = "/api/v1/namespaces/default";
const rbac = "/apis/rbac.authorization.k8s.io/v1";
const fixture = (name) => readFileSync(new URL(`fixtures/${name}.yaml`, import.meta.url), "utf8");
const object = (apiVersion, kind, name, fields, metadata) => ({
  apiVersion,
  kind,
  metadata: { name, ...metadata },
  ...fields,
});
const role = (name, metadata) => object("rbac.authorization.k8s.io/v1", "ClusterRole", name, { rules: [] }, metadata);
const service = (name, spec) => object("v1", "Service", name, { spec: { ports: [{ port: 80 }], ...spec } });

let platform, shop, services;

beforeAll(async () => {
  platform = await startPlatform({ settings: { AIRFIELD_DRIFT_INTERVAL: "1h" } });
  services = openWorkerServices(platform.workerOptions);
  shop = await createTenant(platform, "shop");
  await shop.idle();
  await platform.stopWorkers();
});
afterEach(async () => {
  vi.restoreAllMocks();
  for (const { name } of (await platform.api.bundles.list.query({ org })).items) {
    await platform.api.bundles.delete.mutate({ org, name });
  }
  await reconcile();
});
afterAll(async () => {
  shop?.close();
  if (services) await closeWorkerServices(services);
  await platform?.close();
});

const reconcile = () => applyCluster(services, shop.id);
const stateOf = async (name) => (await shop.sets())[`bundle/${name}`];

async function patch(kind, name, change) {
  const { code, stderr } = await kubectl(shop.kubeconfig, ["patch", kind, name, "-p", JSON.stringify(change)]);
  expect(code, stderr).toBe(0);
}

async function upload(name, content, fields = {}) {
  const manifest = Array.isArray(content) ? manifestOf(...content) : content;
  const { items } = await platform.api.bundles.list.query({ org });
  const verb = items.some((bundle) => bundle.name === name) ? "update" : "create";
  await platform.api.bundles[verb].mutate({ org, name, cluster: "shop", manifest, ...fields });
}

/** One reconcile has to do, so no failure is hidden by a retry. */
async function apply(name, content, fields, state = "applied") {
  await upload(name, content, fields);
  await reconcile();
  const set = await stateOf(name);
  expect(set.state, set.message).toBe(state);
  return set.message;
}

const refuse = (name, content, fields) => apply(name, content, fields, "failed");

function retried(name) {
  return eventually(
    async () => {
      await reconcile();
      expect(await stateOf(name)).toMatchObject({ state: "applied" });
    },
    { timeoutMs: 15_000 },
  );
}

async function remove(name) {
  await platform.api.bundles.delete.mutate({ org, name });
  await reconcile();
}

describe("stages", () => {
  it("writes nothing of a stage with a refused object or of later ones, and still repairs the rest", async () => {
    await apply("staged", [configMap("steady"), configMap("changing")]);
    const next = [configMap("steady"), configMap("changing", { key: "next" }), service("later"), namespace("earlier")];
    await refuse("staged", [...next, { ...configMap("misspelt"), datta: {} }]);
    expect((await shop.get(`${configMaps}/changing`)).data).toEqual({ key: "value" });
    expect(await shop.get(`${core}/services/later`)).toBeUndefined();
    expect(await shop.get("/api/v1/namespaces/earlier")).toBeDefined();
    expect((await shop.results("bundle/staged"))["Service/later"]).toMatchObject({
      state: "pending",
      message: expect.stringContaining("ConfigMap default/misspelt"),
    });

    await shop.send("DELETE", `${configMaps}/steady`);
    await reconcile();
    await reconcile();
    expect(await shop.get(`${configMaps}/steady`)).toBeDefined();
    const { items } = await platform.api.events.list.query({ org, type: "cluster.object_failed" });
    expect(items.filter(({ data }) => data.message.includes("misspelt"))).toHaveLength(1);

    await apply("staged", next);
    expect((await shop.get(`${configMaps}/changing`)).data).toEqual({ key: "next" });
  });

  it("goes on past what an operator has yet to provide", async () => {
    const resource = object("example.test/v1", "Latecomer", "one", { spec: { size: 1 } });
    await refuse("operated", [resource, configMap("inside", {}, "made-later"), service("operator")]);
    expect(await shop.get(`${core}/services/operator`)).toBeDefined();
    expect((await shop.results("bundle/operated"))["Latecomer/one"].message).toContain("Add its CRD");
    await shop.send("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition("Latecomer"));
    await shop.send("POST", "/api/v1/namespaces", namespace("made-later"));
    await retried("operated");
  });

  it("waits for what Kubernetes and other bundles are about to make", async () => {
    const spec = { containers: [{ name: "main", image: "registry.example.test/main:1" }] };
    const pod = object("v1", "Pod", "first", { spec }, { namespace: "brand-new" });
    await upload("a-user", [pod, object("example.test/v1", "Shared", "one")]);
    await upload("token", fixture("token-secret"));
    await apply("z-provider", [namespace("brand-new"), definition("Shared")]);
    expect(await stateOf("a-user")).toMatchObject({ state: "applied" });
    await eventually(async () => Boolean((await shop.get(`${core}/secrets/ci-token`)).data?.token));
  });

  it("moves a node port from one Service to another", async () => {
    const exposed = (name, nodePort) => service(name, { type: "NodePort", ports: [{ port: 80, nodePort }] });
    await apply("ports", [exposed("giver", 30080)]);
    await upload("ports", [exposed("giver", 30081), exposed("taker", 30080)]);
    await retried("ports");
  });

  it("lets a revision loosen the policy that refuses its other objects", async () => {
    const admission = (kind, spec) => object("admissionregistration.k8s.io/v1", kind, "small-maps", { spec });
    const rule = { apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["configmaps"] };
    const policy = (expression) => [
      admission("ValidatingAdmissionPolicy", {
        matchConstraints: { resourceRules: [rule] },
        validations: [{ expression }],
      }),
      admission("ValidatingAdmissionPolicyBinding", { policyName: "small-maps", validationActions: ["Deny"] }),
    ];
    await apply("guarded", policy("object.metadata.name != 'large'"));
    const tryLarge = () => kubectl(shop.kubeconfig, ["create", "configmap", "large", "--dry-run=server"]);
    await eventually(async () => (await tryLarge()).stderr.includes("small-maps"));
    await upload("guarded", [...policy("true"), configMap("large")]);
    await retried("guarded");
  });
});

it("knows a cluster-wide object with any namespace, and puts the others in the bundle's", async () => {
  const map = object("v1", "ConfigMap", "placed");
  await apply("placed", [namespace("home"), role("wide", { namespace: "stray" }), map], { namespace: "home" });
  expect(await shop.get("/api/v1/namespaces/home/configmaps/placed")).toBeDefined();
  const keys = async () =>
    (await platform.core.store.inventory.list(shop.id, { set: "bundle/placed" })).map(({ key }) => key);
  const before = await keys();
  await refuse("placed", [namespace("home"), role("wide"), map, { ...configMap("bad"), datta: {} }]);
  expect((await keys()).filter((key) => !key.endsWith("/bad"))).toEqual(before);
  const twice = [role("wide", { namespace: "one" }), role("wide", { namespace: "two", labels: { a: "b" } })];
  expect(await refuse("placed", twice)).toContain("twice");
});

describe("what controllers fill in", () => {
  it("leaves an aggregated role's rules to its controller", async () => {
    await apply("aggregated", fixture("aggregated-role"));
    const rules = async () => (await shop.get(`${rbac}/clusterroles/shop-reader`)).rules;
    await eventually(async () => (await rules())?.length === 1);
    await reconcile();
    expect(await stateOf("aggregated")).toMatchObject({ state: "applied" });
    expect(await rules()).toHaveLength(1);
  });

  it("keeps an injected authority and a filled Secret", async () => {
    const secret = object("v1", "Secret", "serving", {
      type: "kubernetes.io/tls",
      data: { "tls.crt": "", "tls.key": "" },
    });
    const manifest = `${fixture("ca-placeholder")}---\n${manifestOf(secret)}`;
    await apply("injected", manifest);
    const caBundle = btoa((await shop.get(`${configMaps}/kube-root-ca.crt`)).data["ca.crt"]);
    const webhooks = [{ name: "checker.example.test", clientConfig: { caBundle } }];
    await patch("validatingwebhookconfiguration", "checker", { webhooks });
    await patch("secret", "serving", { data: { "tls.crt": caBundle } });
    await reconcile();
    await apply("injected", manifest.replace("sideEffects: None", "sideEffects: NoneOnDryRun"));
    const checker = await shop.get("/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/checker");
    expect(checker.webhooks[0].clientConfig.caBundle).toBe(caBundle);
    expect((await shop.get(`${core}/secrets/serving`)).data["tls.crt"]).toBe(caBundle);
  });
});

describe("a change that cannot be made in place", () => {
  const agent = () => shop.get(`${apps}/daemonsets/agent`);
  const replace = ["DaemonSet/default/agent"];

  it("offers to replace the object, and does so once confirmed and valid", async () => {
    await apply("agent", fixture("selector-v1"));
    const { uid } = (await agent()).metadata;
    expect(await refuse("agent", fixture("selector-v2"))).toContain(
      "airfield bundle update agent --replace DaemonSet/default/agent",
    );
    expect((await shop.results("bundle/agent"))["DaemonSet/agent"].replaceable).toBe(true);
    const invalid = fixture("selector-v2").replace("name: agent, image", "name: Not_A_Name, image");
    expect(await refuse("agent", invalid, { replace })).toContain("containers[0].name");
    expect((await agent()).metadata.uid).toBe(uid);

    await refuse("agent", fixture("selector-v2"));
    await platform.api.bundles.update.mutate({ org, name: "agent", replace });
    await reconcile();
    expect(await stateOf("agent")).toMatchObject({ state: "applied" });
    expect((await agent()).spec.selector.matchLabels.tier).toBe("node");
  });

  it("replaces a Service that holds the node port which it asks for again", async () => {
    const balanced = (loadBalancerClass) =>
      service("balanced", { type: "LoadBalancer", loadBalancerClass, ports: [{ port: 80, nodePort: 30090 }] });
    await apply("balanced", [balanced("example.test/one")]);
    await apply("balanced", [balanced("example.test/two")], { replace: ["Service/default/balanced"] });
  });

  it("never replaces what holds data", async () => {
    const resources = { requests: { storage: "1Gi" } };
    const claim = (mode) => object("v1", "PersistentVolumeClaim", "data", { spec: { accessModes: [mode], resources } });
    await apply("data", [claim("ReadWriteOnce")]);
    const message = await refuse("data", [claim("ReadWriteMany")], { replace: ["PersistentVolumeClaim/default/data"] });
    expect(message).toContain("never replaces");
    expect((await shop.get(`${core}/persistentvolumeclaims/data`)).metadata.deletionTimestamp).toBeUndefined();
  });

  it("clears the defaults that stand in the way", async () => {
    await apply("ledger", `${fixture("strategy-v1")}---\n${manifestOf(service("ledger", { type: "NodePort" }))}`);
    const { uid } = (await shop.get(`${apps}/deployments/ledger`)).metadata;
    await apply("ledger", `${fixture("strategy-v2")}---\n${manifestOf(service("ledger", { type: "ClusterIP" }))}`);
    const { metadata, spec } = await shop.get(`${apps}/deployments/ledger`);
    expect([metadata.uid, spec.strategy]).toEqual([uid, { type: "Recreate" }]);
  });
});

it("keeps the count when replicas is left out, though the object changes meanwhile and the write is cut short", async () => {
  const replicas = async () => (await shop.get(`${apps}/deployments/front`)).spec.replicas;
  await apply("front", fixture("replicas-v1"));
  await upload("front", fixture("replicas-v2"));
  const { apply: send } = TenantApi.prototype;
  const spy = vi.spyOn(TenantApi.prototype, "apply").mockImplementation(async function (body, options) {
    if (!options?.dryRun) throw new Error("The worker dies.");
    await patch("deployment", "front", { metadata: { labels: { touched: "once" } } });
    return send.call(this, body, options);
  });
  await reconcile();
  expect(spy.mock.calls.map(([, options]) => options.dryRun).at(-1)).toBeUndefined();
  vi.restoreAllMocks();
  await reconcile();
  expect([(await stateOf("front")).state, await replicas()]).toEqual(["applied", 6]);
  await patch("deployment", "front", { spec: { replicas: 3 } });
  await reconcile();
  expect(await replicas()).toBe(3);
  await apply("front", fixture("replicas-v1"));
  expect(await replicas()).toBe(6);
});

describe("what Kubernetes itself makes", () => {
  const essence = ({ metadata: { uid, labels, annotations }, ...fields }) => ({ uid, labels, annotations, ...fields });
  const imagePullSecrets = [{ name: "mirror-login" }];

  it("takes a bundle's fields, and is as before once they are taken back", async () => {
    const paths = [
      `${core}/serviceaccounts/default`,
      "/api/v1/namespaces/kube-system",
      `${rbac}/clusterroles/system:heapster`,
    ];
    const read = async () => (await Promise.all(paths.map(shop.get))).map(essence);
    const before = await read();
    const system = object("v1", "Namespace", "kube-system", {}, { labels: { team: "platform" } });
    const rules = [{ apiGroups: [""], resources: ["pods"], verbs: ["get"] }];
    const manifest = (...objects) => `${fixture("default-account")}---\n${manifestOf(...objects)}`;
    await apply("tuned", manifest(system, { ...role("system:heapster"), rules }));
    expect(await read()).toMatchObject([{ imagePullSecrets }, { labels: { team: "platform" } }, { rules }]);

    await apply("tuned", manifest(system, object(role("").apiVersion, "ClusterRole", "system:heapster")));
    expect((await read())[2].rules).toEqual(before[2].rules);
    await remove("tuned");
    expect(await read()).toEqual(before);
  });

  it("takes them in new namespaces too, whoever is first to make the account", async () => {
    const names = Array.from({ length: 12 }, (_, index) => `raced-${index}`);
    const accountIn = (name) => object("v1", "ServiceAccount", "default", { imagePullSecrets }, { namespace: name });
    await apply("raced", [...names.map(namespace), ...names.map(accountIn)]);
    for (const name of names) {
      expect(await shop.get(`/api/v1/namespaces/${name}/serviceaccounts/default`)).toMatchObject({ imagePullSecrets });
    }
  });
});

it("names the entry that a list has twice", async () => {
  expect(await refuse("mailer", fixture("repeated-env"))).toContain(
    'containers[name="main"].env: duplicate entries for key [name="LEVEL"]',
  );
});
