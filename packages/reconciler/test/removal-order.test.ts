import { expect, it } from "vitest";
import { lingering } from "../src/controllers/bundles/removal/lingering.ts";
import { removalStageOf, removalStages } from "../src/controllers/bundles/removal/order.ts";

const deletionTimestamp = "2027-01-01T00:00:00Z";
const after = (seconds) => new Date(Date.parse(deletionTimestamp) + seconds * 1000);

it("removes what an operator serves before the operator, and what holds other objects last", () => {
  const inOrder = [
    ["admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding"],
    ["gateway.networking.k8s.io/v1", "Gateway"],
    ["admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration"],
    ["apps/v1", "Deployment"],
    ["rbac.authorization.k8s.io/v1", "ClusterRoleBinding"],
    ["v1", "ServiceAccount"],
    ["apiextensions.k8s.io/v1", "CustomResourceDefinition"],
  ];
  expect(inOrder.map(([apiVersion, kind]) => removalStageOf({ apiVersion, kind }, {}))).toEqual(removalStages);
  const service = { apiVersion: "v1", kind: "Service" };
  expect(removalStageOf(service, {})).toBe("workloads");
  expect(removalStageOf(service, { metadata: { finalizers: ["example.test/balancer"] } })).toBe("resources");
  expect(removalStageOf({ apiVersion: "example.test/v1", kind: "Namespace" }, {})).toBe("resources");
});

it("names a finalizer at once, and gives Kubernetes' own longer than an operator's", () => {
  const held = (finalizer, seconds) =>
    lingering({ metadata: { deletionTimestamp, finalizers: [finalizer] } }, after(seconds));
  expect(held("example.test/clean-up", 1)).toEqual({
    state: "pending",
    message: "Its deletion waits for the finalizer example.test/clean-up.",
  });
  expect(held("example.test/clean-up", 61).state).toBe("blocked");
  expect([61, 301].map((seconds) => held("kubernetes.io/pvc-protection", seconds).state)).toEqual([
    "pending",
    "blocked",
  ]);
});

it("passes on what a namespace says that it waits for", () => {
  const conditions = [
    { type: "NamespaceDeletionContentFailure", status: "False", message: "All content successfully deleted" },
    { type: "NamespaceFinalizersRemaining", status: "True", message: "example.test/clean-up in 1 resource instances" },
  ];
  const live = { kind: "Namespace", metadata: { deletionTimestamp }, status: { conditions } };
  expect(lingering(live, after(10)).message).toContain("example.test/clean-up");
});
