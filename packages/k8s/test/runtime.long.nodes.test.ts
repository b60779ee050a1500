import {
  describeWithNodes,
  routerSettings,
  startIngressProxy,
  startManagementCluster,
  type TestManagementCluster,
} from "@airfield/testkit/nodes";
import { describeRolloutContract, describeRuntimeContract } from "@airfield/testkit/runtime-contract";
import { afterAll, afterEach, beforeAll } from "vitest";
import type { KubernetesRuntime } from "../src/index.ts";
import { runtimeOn, underTest } from "./runtime-fixture.ts";

describeWithNodes("the Kubernetes runtime", () => {
  let management: TestManagementCluster;
  let proxy;
  let runtime: KubernetesRuntime;

  beforeAll(async () => {
    management = await startManagementCluster({ settings: { router: routerSettings.gateway } });
    proxy = await startIngressProxy(management, "gateway");
    runtime = runtimeOn(management);
  });
  afterEach(async ({ task }) => {
    if (task.result?.state === "fail") console.error(await management.describe());
  });
  afterAll(async () => {
    await runtime?.close();
    await proxy?.close();
    await management?.close();
  });

  describeRolloutContract(() => underTest(management, runtime));
  describeRuntimeContract(() => underTest(management, runtime));
});
