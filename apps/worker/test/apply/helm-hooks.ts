import { mergePatch } from "@airfield/domain";

const podSpec = (image) => ({ restartPolicy: "Never", containers: [{ name: "main", image }] });

/** With no completions to make, it finishes without a node. */
export function job(name, spec = { completions: 0 }, image = "registry.example.test/job:1") {
  return {
    apiVersion: "batch/v1",
    kind: "Job",
    metadata: { name, namespace: "default" },
    spec: { template: { spec: podSpec(image) }, ...spec },
  };
}

export function pod(name, image = "registry.example.test/pod:1") {
  return { apiVersion: "v1", kind: "Pod", metadata: { name, namespace: "default" }, spec: podSpec(image) };
}

export function helmHook(object, events, { weight, policy }: { weight?: number | string; policy?: string } = {}) {
  const annotations = {
    "helm.sh/hook": events,
    "helm.sh/hook-weight": weight === undefined ? null : String(weight),
    "helm.sh/hook-delete-policy": policy ?? null,
  };
  return mergePatch(object, { metadata: { annotations } });
}

/** What a cluster's audit entries made and deleted, in order, as `+name` and `-name`. */
export function changesIn(entries) {
  return entries
    .filter(({ responseStatus }) => responseStatus.code < 300)
    .filter(({ verb, responseStatus }) => verb === "delete" || responseStatus.code === 201)
    .map(({ verb, objectRef }) => `${verb === "delete" ? "-" : "+"}${objectRef.name}`);
}

export const jobRef = (name) => ({ apiVersion: "batch/v1", kind: "Job", namespace: "default", name });

/** Stands in for the controllers of a simulated tenant: a Job with nothing to complete ends, and its time to live counts. */
export function runJobsIn({ objects }) {
  const started = [];
  const end = (name, type = "Complete") =>
    objects.patch(jobRef(name), { status: { conditions: [{ type, status: "True", reason: "BackoffLimitExceeded" }] } });
  objects.on("change", ({ type, object: { kind, metadata, spec, status } }) => {
    if (kind !== "Job" || type === "DELETED") return;
    if (type === "ADDED") started.push(metadata.name);
    queueMicrotask(() => {
      if (objects.get(jobRef(metadata.name)) === undefined) return;
      if (type === "ADDED" && spec.completions === 0) end(metadata.name);
      else if (status?.conditions && spec.ttlSecondsAfterFinished === 0) objects.delete(jobRef(metadata.name));
    });
  });
  return { started, end };
}
