import { createLogger } from "@airfield/log";
import type { TestManagementCluster } from "@airfield/testkit/nodes";
import type { RuntimeUnderTest } from "@airfield/testkit/runtime-contract";
import { createKubernetesRuntime, managementNamespace, readManagementKubeconfig } from "../src/index.ts";

const roles = { apiServer: "api-server", controllerManager: "controller-manager", scheduler: "scheduler" };

/** With only the rights that the docs ask for. */
export function runtimeOn(management: TestManagementCluster, settings = management.settings) {
  const access = readManagementKubeconfig(management.runtimeKubeconfig);
  return createKubernetesRuntime({ access, settings, log: createLogger("test", "silent") });
}

export function underTest(management: TestManagementCluster, runtime): RuntimeUnderTest {
  const { api, node, etcd } = management;
  return {
    runtime,
    etcd,
    routesLag: true,
    async instances(clusterId, component) {
      const pods = await api.list(
        { apiVersion: "v1", kind: "Pod", namespace: managementNamespace(clusterId) },
        { labelSelector: `airfield/role=${roles[component]}`, fieldSelector: "status.phase=Running" },
      );
      return pods.map(({ status }) => status.containerStatuses[0].containerID.replace("containerd://", "")).sort();
    },
    async crash(container) {
      const { code, stderr } = await node.run(`ctr --namespace=k8s.io tasks kill --signal=SIGKILL ${container}`);
      if (code !== 0) throw new Error(stderr);
    },
    async leftovers(clusterId) {
      const objects = await management.kubectl([
        "get",
        "namespaces,all,secrets,networkpolicies",
        "-A",
        "--show-labels",
      ]);
      const processes = (await node.run("cat /proc/[0-9]*/cmdline | tr '\\0' '\\n'")).stdout;
      return `${objects}\n${processes}`.split("\n").filter((line) => line.includes(clusterId));
    },
  };
}
