import { readdirSync, readFileSync } from "node:fs";
import { startEtcd, startRuntime } from "@airfield/testkit";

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

export type LocalRuntimeFixture = Awaited<ReturnType<typeof startLocalRuntime>>;
