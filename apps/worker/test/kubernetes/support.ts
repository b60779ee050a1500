import { managementNamespace } from "@airfield/k8s";
import { reconcile } from "@airfield/reconciler";
import { eventually } from "@airfield/testkit";
import type { TestRegion } from "@airfield/testkit/nodes";
import { expect } from "vitest";
import { closeWorkerServices, openWorkerServices } from "../../src/worker.ts";
import { conditionOf, statusOf } from "../support.ts";

export function inNamespace({ management }: TestRegion, { id }, ...args: string[]) {
  return management.kubectl([`--namespace=${managementNamespace(id)}`, ...args]);
}

export function podsOf({ management }: TestRegion, { id }, labelSelector = "airfield/role") {
  const pods = { apiVersion: "v1", kind: "Pod", namespace: managementNamespace(id) };
  // A pod that has ended is listed for a moment longer.
  return management.api.list(pods, { labelSelector, fieldSelector: "status.phase!=Succeeded,status.phase!=Failed" });
}

export function namespaceOf({ management }: TestRegion, { id }) {
  return management.api.read({ apiVersion: "v1", kind: "Namespace", name: managementNamespace(id) });
}

export async function deleteNamespace(region: TestRegion, { id }) {
  const said = await region.management.kubectl(["delete", "namespace", managementNamespace(id), "--wait=false"]);
  // Otherwise Kubernetes looks again only after half of the pods' grace.
  await inNamespace(region, { id }, "delete", "pods", "--all", "--now", "--wait=false");
  return said;
}

export function untilCondition({ platform }: TestRegion, { name }, type: string, wanted: object) {
  return eventually(async () => expect(conditionOf(await statusOf(platform, name), type)).toMatchObject(wanted), {
    intervalMs: 250,
  });
}

/** What reconciles by a worker that has just started write to the management cluster, by its audit log. */
export async function writesOfReconciles({ platform, management }: TestRegion, { id }, beforehand = async () => {}) {
  await platform.stopWorkers();
  await beforehand();
  const services = openWorkerServices(platform.workerOptions);
  const earlier = management.audited().length;
  try {
    for (let round = 0; round < 3; round += 1) await reconcile(services, id);
  } finally {
    await closeWorkerServices(services);
  }
  const entries = management.audited().slice(earlier);
  platform.startWorker();
  expect(entries.map(({ verb }) => verb)).toContain("list");
  return entries
    .filter(({ verb }) => !["get", "list", "watch"].includes(verb))
    .map(({ verb, requestURI }) => `${verb} ${requestURI.split("?")[0]}`);
}
