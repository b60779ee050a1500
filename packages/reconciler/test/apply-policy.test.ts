import { mergePatch } from "@airfield/domain";
import { KubernetesError } from "@airfield/k8s";
import { describe, expect, it } from "vitest";
import { holdsBack } from "../src/controllers/bundles/apply/gate.ts";
import { claimedPart } from "../src/controllers/bundles/apply/placeholders.ts";
import { madeByKubernetes, undoable } from "../src/controllers/bundles/built-in.ts";
import { staleDefaults } from "../src/controllers/bundles/fields.ts";
import { inStages } from "../src/controllers/bundles/tasks.ts";

const rbac = "rbac.authorization.k8s.io/v1";
const admission = "admissionregistration.k8s.io/v1";
const object = (apiVersion, kind, fields, metadata) => ({
  apiVersion,
  kind,
  metadata: { name: "one", ...metadata },
  ...fields,
});
const managed = (manager, fieldsV1, more) => ({ managedFields: [{ manager, fieldsV1, ...more }] });

function taskOf(wanted, { live = false, revised = true } = {}) {
  const { apiVersion, kind, metadata } = wanted;
  const state = live ? { uid: "u", written: revised ? "old" : "new" } : { uid: null, written: null, fingerprint: null };
  return { wanted: { object: wanted }, content: "new", entry: { apiVersion, kind, name: metadata.name, ...state } };
}

describe("placeholders", () => {
  const authority = btoa("-----BEGIN CERTIFICATE-----");
  const injected = { annotations: { "cert-manager.io/inject-ca-from": "certs/serving" } };

  it.each([
    [`${admission} MutatingWebhookConfiguration`, (clientConfig) => ({ webhooks: [{ clientConfig }] })],
    ["apiregistration.k8s.io/v1 APIService", (spec) => ({ spec })],
    [
      "apiextensions.k8s.io/v1 CustomResourceDefinition",
      (clientConfig) => ({ spec: { conversion: { webhook: { clientConfig } } } }),
    ],
  ])("claims the authority of %s only if it is one, and nobody is asked to inject it", (type, place) => {
    const made = (fields, metadata) => object(...type.split(" "), place(fields), metadata);
    for (const caBundle of ["Cg==", "", null]) expect(claimedPart(made({ caBundle }))).toEqual(made({}));
    expect(claimedPart(made({ caBundle: authority }, injected))).toEqual(made({}, injected));
    expect(claimedPart(made({ caBundle: authority }))).toEqual(made({ caBundle: authority }));
  });

  it.each([
    object(rbac, "ClusterRole", { rules: [] }),
    object("networking.k8s.io/v1", "NetworkPolicy", { spec: { podSelector: {}, ingress: [] } }),
    object("v1", "PersistentVolumeClaim", { spec: { storageClassName: "" } }),
    object("apps/v1", "Deployment", { spec: { replicas: 0 } }),
  ])("claims what is empty on purpose in a $kind", (given) => expect(claimedPart(given)).toEqual(given));

  it.each([
    ["Secret", "kubectl-patch", {}],
    ["Secret", "airfield", { key: "" }],
    ["ConfigMap", "injector", {}],
    ["ConfigMap", "kubectl-edit", { key: "" }],
  ])("of an empty key in a %s that %s has filled, claims %j", (kind, manager, data) => {
    const live = object("v1", kind, { data: { key: "eA==" } }, managed(manager, { "f:data": { "f:key": {} } }));
    expect(claimedPart(object("v1", kind, { data: { key: "" } }), live).data).toEqual(data);
  });
});

describe("a refusal", () => {
  const [map, widget] = [object("v1", "ConfigMap"), object("example.test/v1", "Widget")];
  const guard = object(admission, "ValidatingWebhookConfiguration", { webhooks: [{ name: "own.example.test" }] });
  const [steadyGuard, revisedGuard] = [false, true].map((revised) => taskOf(guard, { live: true, revised }));
  const refusal = (status, message, reason = "") => ({
    state: status >= 500 ? "blocked" : "rejected",
    error: new KubernetesError(status, reason, message),
  });
  const unserved = refusal(404, "The cluster does not serve it", "NoSuchKind");
  const denied = refusal(400, 'admission webhook "own.example.test" denied the request');
  const missing = (name) => refusal(403, `admission webhook "a.test" denied the request: there is no Pool ${name}.`);
  const pool = taskOf(object("example.test/v1", "Pool", {}, { name: "pool" }));
  const down = (name) => refusal(500, `failed calling webhook "${name}.example.test": connection refused`);

  it.each([
    ["of a misspelt built-in kind", true, object("apps/v1", "Deploymnet"), unserved, []],
    ["of a kind whose CRD may come later", false, widget, unserved, []],
    ["of an invalid custom resource", true, widget, refusal(422, "is invalid"), []],
    ["by the set's own webhook", true, map, denied, [steadyGuard]],
    ["by a webhook that the revision changes", false, map, denied, [revisedGuard]],
    ["since the set's own webhook is down", false, map, down("own"), [steadyGuard]],
    ["since another's webhook is down", true, map, down("other"), [steadyGuard]],
    ["of a port that a stranger has", true, object("v1", "Service"), refusal(422, "port is already allocated"), []],
    ["by a webhook that misses another new object", false, widget, missing("pool"), [pool]],
    ["by a webhook that misses a stranger", true, widget, missing("other"), [pool]],
    ["of somebody else's object", true, map, { state: "conflict" }, []],
    ["of somebody else's namespace", false, object("v1", "Namespace"), { state: "conflict" }, []],
  ])("%s holds back the rest: %s", (_, holds, given, trial, others) => {
    const task = taskOf(given);
    expect(holdsBack(task, trial, [task, ...others])).toBe(holds);
  });
});

it("makes a token after its account, and a custom resource between its operator and the webhooks", () => {
  const ordered = [
    object("v1", "ServiceAccount"),
    object("v1", "Secret", { type: "kubernetes.io/service-account-token" }),
    object("apps/v1", "Deployment"),
    object("gateway.networking.k8s.io/v1", "Gateway"),
    object(admission, "MutatingWebhookConfiguration"),
  ].map((each) => taskOf(each));
  expect(inStages(ordered.toReversed()).slice(1)).toEqual(ordered.map((task) => [task]));
});

it("clears a refused field only if nobody wrote it", () => {
  const cause = {
    field: "spec.updateStrategy.rollingUpdate",
    message: "only allowed for updateStrategy 'RollingUpdate'",
  };
  const error = new KubernetesError(422, "Invalid", "", [cause]);
  const spec = { updateStrategy: { rollingUpdate: { partition: 0 } } };
  const edited = managed("kubectl-edit", { "f:spec": { "f:updateStrategy": { "f:rollingUpdate": {} } } });
  expect(staleDefaults(error, {}, { spec })).toEqual([cause.field.split(".")]);
  expect(staleDefaults(error, { spec }, { spec })).toEqual([]);
  expect(staleDefaults(error, {}, { spec, metadata: edited })).toEqual([]);
});

it("takes neither an add-on's role nor an established CRD for Kubernetes' own", () => {
  const labels = { "kubernetes.io/bootstrapping": "rbac-defaults" };
  const made = (metadata) => madeByKubernetes(object(rbac, "ClusterRole", {}, { labels, ...metadata }));
  expect(
    [managed("kube-apiserver"), managed("kubectl"), managed("kube-apiserver", {}, { subresource: "status" })].map(made),
  ).toEqual([true, false, false]);
});

it("remembers what a field of Kubernetes' own object was before any revision set it", () => {
  const role = (fields, metadata) => object(rbac, "ClusterRole", fields, metadata);
  const original = role({ rules: ["original"] });
  const revisions = [role({ rules: ["first"] }), role({ rules: ["second"] }, { labels: { team: "web" } })];
  const live = revisions.reduce((now, revision) => mergePatch(now, undoable(revision, now)), original);
  expect(live.rules).toEqual(["second"]);
  expect(undoable(role({}), live)).toMatchObject({
    rules: ["original"],
    metadata: { labels: expect.not.objectContaining({ team: "web" }) },
  });
});
