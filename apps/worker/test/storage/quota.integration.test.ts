import { mebibyte } from "@airfield/domain";
import { eventually, kubectl } from "@airfield/testkit";
import { expect, it, onTestFinished } from "vitest";
import { conditionOf, configMaps, eventsOf, statusOf } from "../support.ts";
import { create, limit, name, refusal, rewrite, startGreedy, succeeds } from "./greedy.ts";

it("stops a tenant that writes without end at its quota, says why, and lets it delete its way out", async () => {
  const { platform, id, kubeconfig, admin, robot, storage, fill, close } = await startGreedy();
  onTestFinished(close);
  await succeeds(admin.send("POST", configMaps, { metadata: { name: "one" } }));
  await succeeds(admin.send("POST", configMaps, { metadata: { name: "held", finalizers: ["example.test/hold"] } }));
  await fill("bulk");
  expect(await storage()).toMatchObject({ state: "full", cause: "cluster", limits: { clusterBytes: limit } });
  expect((await storage()).bytes).toBeGreaterThanOrEqual(limit);
  expect((await rewrite(admin, "one")).body).toContain(refusal);
  expect((await create(robot)).body).toContain(refusal);
  await eventually(async () => {
    const status = await statusOf(platform, name);
    expect(conditionOf(status, "WithinStorageQuota")).toMatchObject({ status: "False", reason: "QuotaReached" });
    expect(status.phase).toBe("Ready");
  });
  expect(await eventsOf(platform, id, "cluster.storage_full")).toHaveLength(1);

  // Deletes, finalizer removals, tokens and a node's reports are still taken.
  await succeeds(admin.send("DELETE", `${configMaps}/held`));
  const held = await succeeds(robot.send("GET", `${configMaps}/held`));
  await succeeds(robot.send("PUT", `${configMaps}/held`, { ...held, metadata: { ...held.metadata, finalizers: [] } }));
  expect((await admin.send("GET", `${configMaps}/held`)).status).toBe(404);
  await succeeds(admin.send("POST", "/api/v1/namespaces/default/serviceaccounts/robot/token", { spec: {} }));
  const asNode = ["--as=system:node:one", "--as-group=system:nodes", "create", "-f", "-"];
  const stdin = JSON.stringify({ apiVersion: "v1", kind: "Node", metadata: { name: "one" } });
  const joined = await kubectl(kubeconfig, [...asNode, "--validate=false"], { stdin });
  expect(joined.code, joined.stderr).toBe(0);

  await succeeds(admin.send("DELETE", "/api/v1/namespaces/bulk"));
  await eventually(() => succeeds(create(admin)));
  await eventually(async () => expect((await storage()).bytes).toBeLessThan(2 * mebibyte));
  expect((await storage()).state).toBe("ok");
  expect(await eventsOf(platform, id, "cluster.storage_available")).toHaveLength(1);
});
