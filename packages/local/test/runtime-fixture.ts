import { readdirSync, readFileSync } from "node:fs";
import { startEtcd, startRuntime } from "@airfield/testkit";
import { createTenant } from "@airfield/testkit/runtime-contract";
import { homePath } from "../src/home/layout.ts";
import { clusterSite } from "../src/runtime/cluster-site.ts";

const binaries = {
  apiServer: "kube-apiserver",
  controllerManager: "kube-controller-manager",
  scheduler: "kube-scheduler",
};

function commandLine(pid) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0");
  } catch {
    return [""];
  }
}

/** Asks the kernel, not the supervisor. */
const pidsNaming = (clusterId) =>
  readdirSync("/proc").filter((pid) => /^\d+$/.test(pid) && commandLine(pid).join().includes(clusterId));

export async function startLocalRuntime() {
  const [local, etcd] = await Promise.all([startRuntime(), startEtcd()]);
  return {
    ...local,
    etcd,
    instances: async (clusterId, component) =>
      pidsNaming(clusterId).filter((pid) => commandLine(pid)[0].endsWith(binaries[component])),
    crash: async (pid) => void process.kill(Number(pid), "SIGKILL"),
    leftovers: async (clusterId) => [
      ...pidsNaming(clusterId),
      ...readdirSync(local.home, { recursive: true }).filter((path) => path.includes(clusterId)),
    ],
    close: () => local.close().finally(() => etcd.close()),
  };
}

/** With the keys of one tenant, which has not been started. */
export async function startLocalTenant() {
  const local = await startLocalRuntime();
  const tenant = await createTenant(await local.runtime.capacity(), local.etcd.connection);
  return { local, runtime: local.runtime, tenant, site: clusterSite(homePath(local.home, "clusters"), tenant.id) };
}

export type LocalRuntimeFixture = Awaited<ReturnType<typeof startLocalRuntime>>;
