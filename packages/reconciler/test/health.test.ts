import { KubernetesError } from "@airfield/k8s";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { announcedAfter } from "../src/controllers/bundles/health/announce.ts";
import { objectHealth } from "../src/controllers/bundles/health/objects.ts";
import { reportsHealth } from "../src/controllers/bundles/health/rules.ts";

const start = Date.parse("2030-01-01T12:00:00Z");
const minute = (minutes) => new Date(start + minutes * 60_000);
const someNodes = { count: 2, ready: 2, firstAt: minute(-600).toISOString() };
const noNodes = { count: 0, ready: 0, firstAt: null };

const apiVersions = {
  Deployment: "apps/v1",
  StatefulSet: "apps/v1",
  DaemonSet: "apps/v1",
  ReplicaSet: "apps/v1",
  Job: "batch/v1",
  Pod: "v1",
  Service: "v1",
  PersistentVolumeClaim: "v1",
  CustomResourceDefinition: "apiextensions.k8s.io/v1",
  APIService: "apiregistration.k8s.io/v1",
  Widget: "example.test/v1",
};

function object(kind, spec = {}, status = {}) {
  const metadata = { name: "web", generation: 2 };
  return { apiVersion: apiVersions[kind], kind, metadata, spec, status: { observedGeneration: 2, ...status } };
}

const condition = (type, status, more = {}) => ({ conditions: [{ type, status, ...more }] });

function healthOf(live, { kind = live.kind, nodes = someNodes, at = 0, before, digest = "first" } = {}) {
  const entry = { set: "bundle/web", key: "web", kind, state: "applied", uid: "1", digest };
  return objectHealth(entry, live, before, { nodes, now: minute(at) }) ?? { state: "healthy", message: "" };
}

const pods = (replicas, updatedReplicas, availableReplicas) => ({ replicas, updatedReplicas, availableReplicas });
const daemons = (updatedNumberScheduled, numberAvailable) => ({
  desiredNumberScheduled: 2,
  updatedNumberScheduled,
  numberAvailable,
});
const overdue = condition("Progressing", "False", {
  reason: "ProgressDeadlineExceeded",
  lastUpdateTime: minute(-5).toISOString(),
});
const waiting = (reason) => ({ phase: "Running", containerStatuses: [{ state: { waiting: { reason } } }] });
const three = { replicas: 3 };
const onDelete = { updateStrategy: { type: "OnDelete" } };

// biome-ignore format: one case on a line reads as a table
const cases = [
  ["Deployment", three, pods(3, 3, 3), "healthy", ""],
  ["Deployment", { replicas: 0 }, {}, "healthy", ""],
  ["Deployment", three, { ...pods(3, 3, 3), observedGeneration: 1 }, "progressing", "see the latest change"],
  ["Deployment", three, { ...overdue, observedGeneration: 1 }, "progressing", "see the latest change"],
  ["Deployment", { replicas: 0 }, { observedGeneration: undefined }, "progressing", "see the latest change"],
  ["Deployment", three, pods(4, 1, 3), "progressing", "1 of 3 are up to date"],
  ["Deployment", three, pods(4, 3, 3), "progressing", "1 old pod to be"],
  ["Deployment", three, pods(3, 3, 2), "progressing", "2 of 3 are available"],
  ["Deployment", three, condition("ReplicaFailure", "True", { message: "exceeded quota" }), "progressing", "exceeded quota"],
  ["Deployment", { ...three, paused: true }, pods(3, 0, 3), "progressing", "resumed"],
  ["Deployment", three, { ...pods(3, 3, 0), ...overdue }, "unhealthy", "progress deadline"],
  ["StatefulSet", three, pods(3, 3, 3), "healthy", ""],
  ["StatefulSet", three, pods(3, 1, 3), "progressing", "1 of 3 are up to date"],
  ["StatefulSet", { ...three, updateStrategy: { rollingUpdate: { partition: 2 } } }, pods(3, 1, 3), "healthy", ""],
  ["StatefulSet", { ...three, ...onDelete }, pods(3, 0, 3), "healthy", ""],
  ["StatefulSet", { ...three, ...onDelete }, pods(3, 0, 1), "progressing", "1 of 3 are available"],
  ["DaemonSet", {}, daemons(2, 2), "healthy", ""],
  ["DaemonSet", {}, daemons(1, 2), "progressing", "1 of 2 are up to date"],
  ["DaemonSet", onDelete, daemons(0, 1), "progressing", "1 of 2 are available"],
  ["DaemonSet", {}, { observedGeneration: undefined }, "progressing", "see the latest change"],
  ["ReplicaSet", three, pods(3, 0, 2), "progressing", "2 of 3 are available"],
  ["Job", {}, { active: 1 }, "progressing", "to finish"],
  ["Job", {}, condition("Complete", "True"), "healthy", ""],
  ["Job", { suspend: true }, {}, "healthy", "suspended"],
  ["Job", {}, condition("Failed", "True", { reason: "BackoffLimitExceeded" }), "unhealthy", "BackoffLimitExceeded"],
  ["Pod", {}, condition("Ready", "True"), "healthy", ""],
  ["Pod", {}, { phase: "Succeeded" }, "healthy", ""],
  ["Pod", {}, { phase: "Failed" }, "unhealthy", "failed"],
  ["Pod", {}, condition("Ready", "False"), "progressing", "to be ready"],
  ["Pod", { restartPolicy: "Never" }, condition("Ready", "True"), "progressing", "to finish"],
  ["Pod", {}, waiting("ImagePullBackOff"), "progressing", "ImagePullBackOff"],
  ["Pod", {}, waiting("CrashLoopBackOff"), "unhealthy", "keeps crashing"],
  ["Pod", {}, condition("PodScheduled", "False", { message: "Insufficient cpu" }), "progressing", "Insufficient cpu"],
  ["PersistentVolumeClaim", {}, { phase: "Bound" }, "healthy", ""],
  ["PersistentVolumeClaim", {}, { phase: "Pending" }, "progressing", "a volume"],
  ["PersistentVolumeClaim", {}, { phase: "Lost" }, "unhealthy", "lost"],
  ["Service", { type: "ClusterIP" }, {}, "healthy", ""],
  ["Service", { type: "LoadBalancer" }, {}, "progressing", "load balancer"],
  ["Service", { type: "LoadBalancer" }, { loadBalancer: { ingress: [{ ip: "192.0.2.1" }] } }, "healthy", ""],
  ["CustomResourceDefinition", {}, condition("Established", "True"), "healthy", ""],
  ["CustomResourceDefinition", {}, condition("Established", "False"), "progressing", "to be served"],
  ["CustomResourceDefinition", {}, condition("NamesAccepted", "False", { reason: "KindConflict" }), "unhealthy", "KindConflict"],
  ["APIService", {}, condition("Available", "True"), "healthy", ""],
  ["APIService", {}, condition("Available", "False", { reason: "MissingEndpoints" }), "progressing", "MissingEndpoints"],
  ["Widget", {}, { observedGeneration: undefined }, "healthy", ""],
  ["Widget", {}, { observedGeneration: -1 }, "progressing", "see the latest change"],
  ["Widget", {}, condition("Ready", "True"), "healthy", ""],
  ["Widget", {}, condition("Ready", "True", { observedGeneration: 1 }), "progressing", "see the latest change"],
  ["Widget", {}, condition("Ready", "Unknown", { message: "Issuing" }), "progressing", "Issuing"],
  ["Widget", {}, condition("Reconciling", "True"), "progressing", "controller to finish"],
  ["Widget", {}, condition("Stalled", "False"), "healthy", ""],
  ["Widget", {}, condition("Stalled", "True", { message: "No such issuer" }), "unhealthy", "No such issuer"],
];

it.each(cases)("judges a %s with %j and the status %j to be %s", (kind, spec, status, state, words) => {
  expect(healthOf(object(kind, spec, status))).toMatchObject({
    state,
    message: words && expect.stringContaining(words),
  });
});

it("reads only the kinds that report anything, and takes no namesake for a built-in kind", () => {
  const reads = (apiVersion, kind) => reportsHealth({ apiVersion, kind });
  expect([
    reads("v1", "Secret"),
    reads("rbac.authorization.k8s.io/v1", "Role"),
    reads("batch/v1", "CronJob"),
  ]).not.toContain(true);
  expect(reads("gateway.networking.k8s.io/v1", "Gateway")).toBe(true);
  const knative = { ...object("Service", {}, condition("Ready", "False")), apiVersion: "serving.knative.dev/v1" };
  expect(healthOf(knative).state).toBe("progressing");
});

describe("without nodes", () => {
  const stuck = object("Deployment", three, { ...pods(3, 3, 0), ...overdue });

  it("says so, and gives the same answer for ever", () => {
    const first = healthOf(object("Deployment", three, { observedGeneration: undefined }), { nodes: noNodes });
    expect(first).toMatchObject({ state: "progressing", message: "The cluster has no nodes to run its pods." });
    expect(healthOf(stuck, { nodes: noNodes, before: first, at: 10_000 })).toEqual(first);
    const api = healthOf(object("APIService"), { nodes: noNodes });
    expect(api.message).toContain("The cluster has no nodes.");
    expect(healthOf(object("APIService"), { nodes: noNodes, before: api, at: 10_000 })).toEqual(api);
    expect(healthOf(object("DaemonSet"), { nodes: noNodes })).toMatchObject({
      state: "healthy",
      message: expect.stringContaining("no nodes"),
    });
  });

  it("gives a Deployment its whole deadline from the first node on", () => {
    const nodes = { count: 1, ready: 1, firstAt: minute(0).toISOString() };
    const before = healthOf(stuck, { nodes, before: healthOf(stuck, { nodes: noNodes, at: -60 }) });
    expect([0, 9, 10].map((at) => healthOf(stuck, { nodes, before, at }).state)).toEqual([
      "progressing",
      "progressing",
      "unhealthy",
    ]);
  });
});

it("turns unhealthy after ten minutes without progress, counted from the last step or change", () => {
  const [none, one] = [object("DaemonSet", {}, daemons(2, 0)), object("DaemonSet", {}, daemons(2, 1))];
  const before = healthOf(none);
  expect(healthOf(none, { before, at: 9 }).state).toBe("progressing");
  expect(healthOf(none, { before, at: 10 })).toMatchObject({
    state: "unhealthy",
    message: expect.stringContaining("0 of 2"),
  });
  expect(healthOf(one, { before, at: 10 }).state).toBe("progressing");
  expect(healthOf(none, { before, at: 10, digest: "second" }).state).toBe("progressing");
  const job = object("Job");
  expect(healthOf(job, { before: healthOf(job), at: 600 }).state).toBe("progressing");
});

it("tells a Job that was cleaned up from an object that is missing, and remembers that it failed", () => {
  const before = healthOf(object("Job", {}, condition("Failed", "True")));
  expect(healthOf(undefined, { kind: "Job" }).state).toBe("healthy");
  expect(healthOf(undefined, { kind: "Job", before }).state).toBe("unhealthy");
  expect(healthOf(undefined, { kind: "Deployment" }).state).toBe("progressing");
  expect(healthOf(new KubernetesError(503, "", "down"), { kind: "Widget" }).state).toBe("unknown");
});

it("quotes the cluster on one short line, without the object's own values", () => {
  const message = `cannot log in with hunter2-secret\n\0\ud800${"x".repeat(5000)}`;
  const found = healthOf(object("Widget", { password: "hunter2-secret" }, condition("Ready", "False", { message })));
  expect(found.message).toMatch(/^Waiting for it to be ready\. cannot log in with … \ufffdx{100,900}…$/);
  expect(JSON.stringify(found)).not.toContain("hunter2");
});

it("has an answer for any status of any kind", () => {
  const junk = fc.jsonValue({ maxDepth: 2 });
  const type = fc.constantFrom("Ready", "Stalled", "Progressing", "Failed");
  const conditions = fc.array(
    fc.oneof(junk, fc.record({ type, status: fc.oneof(junk, fc.constant("True")), message: junk })),
  );
  const status = fc.oneof(junk, fc.record({ conditions, observedGeneration: junk, containerStatuses: junk }));
  const answers = fc.property(fc.constantFrom(...Object.keys(apiVersions)), junk, status, (kind, spec, given) => {
    const { state, message } = healthOf({ ...object(kind), spec, status: given });
    expect(state === "healthy" || message.length > 0).toBe(true);
  });
  return fc.assert(answers, { seed: 1, numRuns: 200 });
});

it("announces a set that flaps once in a quarter of an hour, and its last state in the end", () => {
  const told = [];
  let announced = null;
  for (let at = 0; at < 60; at++) {
    const state = at < 2 ? "progressing" : at < 25 && at % 2 === 0 ? "healthy" : "unhealthy";
    const next = announcedAfter(announced, state, minute(at));
    if (next?.state !== announced?.state) told.push(`${at} ${next.state}`);
    announced = next;
  }
  expect(told).toEqual(["3 unhealthy", "4 healthy", "19 unhealthy", "20 healthy", "34 unhealthy"]);
});
