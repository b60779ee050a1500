import { servedFingerprint } from "@airfield/k8s";
import { inspectCertificate } from "@airfield/pki";
import { eventually } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it } from "vitest";

import { run, startControlPlane } from "./running-control-plane.ts";

let port, spec, cluster, admin, converge, close;

beforeAll(async () => {
  ({ port, spec, cluster, admin, converge, close } = await startControlPlane());
});
afterAll(() => close?.());

it("goes on working, with no restart, after the leaves it started with were renewed and have expired", async () => {
  // A new argument makes both clients start afresh, so that their connections hold the short-lived certificates.
  const extraArgs = {
    ...spec.extraArgs,
    controllerManager: [...spec.extraArgs.controllerManager, "--v=1"],
    scheduler: ["--v=1"],
  };
  const shortLived = await cluster.issueAll(45);
  const before = await converge({ spec: { ...spec, extraArgs }, leaves: shortLived });
  const leaves = await cluster.issueAll();
  await converge({ leaves });
  const { fingerprint } = inspectCertificate(leaves["api-server"].certificate);
  await eventually(async () => (await servedFingerprint({ host: "127.0.0.1", port })) === fingerprint);
  await eventually(() => Date.now() > inspectCertificate(shortLived.scheduler.certificate).notAfter.getTime() + 1000);

  const status = { allocatable: { pods: "10" }, capacity: { pods: "10" } };
  await run(admin, "create -f -", { apiVersion: "v1", kind: "Node", metadata: { name: "roomy" }, status });
  const pod = {
    restartPolicy: "Never",
    tolerations: [{ operator: "Exists" }],
    containers: [{ name: "a", image: "a" }],
  };
  const job = { apiVersion: "batch/v1", kind: "Job", metadata: { name: "j" }, spec: { template: { spec: pod } } };
  await run(admin, "create -f -", job);
  await eventually(async () => expect(await run(admin, "get pods -o jsonpath={..nodeName}")).toBe("roomy"));
  expect((await converge()).components).toEqual(before.components);
});
