import type { Tenant } from "../../runtime-contract/tenant.ts";
import { ip } from "../network.ts";
import type { TestNode } from "../node.ts";
import { managementRanges } from "./control-plane.ts";

const kubeconfig = "/etc/kubernetes/kubelet.conf";

const kubelet = {
  apiVersion: "kubelet.config.k8s.io/v1beta1",
  kind: "KubeletConfiguration",
  authentication: { x509: { clientCAFile: "/etc/kubernetes/ca.crt" } },
  nodeStatusUpdateFrequency: "2s",
};

const kubeProxy = {
  apiVersion: "kubeproxy.config.k8s.io/v1alpha1",
  kind: "KubeProxyConfiguration",
  clientConnection: { kubeconfig },
  mode: "iptables",
  // Otherwise an answer from a pod on the same bridge would bypass the address translation.
  iptables: { masqueradeAll: true, minSyncPeriod: "100ms", localhostNodePorts: false },
  conntrack: { maxPerCore: 0, tcpEstablishedTimeout: "0s", tcpCloseWaitTimeout: "0s" },
  oomScoreAdj: 0,
  featureGates: { KubeletInUserNamespace: true },
};

function writeFile(path: string, content: string): string {
  return `cat >${path} <<'END'\n${content}\nEND`;
}

/** Starts the kubelet and kube-proxy as the cluster's admin, and leads Service addresses from the test to the node. */
export async function joinManagementNode(node: TestNode, keys: Tenant): Promise<void> {
  const { services, balancers } = managementRanges;
  await node.join(
    [
      "set -e",
      "mkdir -p /var/lib/kubelet",
      writeFile(kubeconfig, keys.kubeconfig),
      writeFile("/etc/kubernetes/ca.crt", keys.authority),
      writeFile("/var/lib/kubelet/config.yaml", JSON.stringify(kubelet)),
      writeFile("/var/lib/kubelet/kubeadm-flags.env", `KUBELET_KUBEADM_ARGS=--node-ip=${node.address}`),
      writeFile("/etc/kubernetes/kube-proxy.json", JSON.stringify(kubeProxy)),
      // An address that no Service has is refused at once, and every time.
      `ip route add unreachable ${balancers}`,
      "echo 0 >/proc/sys/net/ipv4/icmp_ratemask",
      "systemctl start kubelet",
      "setsid kube-proxy --config=/etc/kubernetes/kube-proxy.json </dev/null >/var/log/kube-proxy.log 2>&1 &",
    ].join("\n"),
  );
  await ip(...[services, balancers].map((range) => `route replace ${range} via ${node.address}`));
}
