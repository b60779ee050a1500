import { type ClusterSpec, type JsonObject, parseDuration } from "@airfield/domain";
import { base64, jsonText } from "../files.ts";
import { kubeconfigDocument } from "../kubeconfig.ts";
import {
  type AddonInput,
  clusterRoleBinding,
  configMap,
  daemonSet,
  imageOf,
  namespace,
  podTemplate,
  serviceAccount,
  serviceAccountDir,
  trustOf,
} from "./workload.ts";

const name = "kube-proxy";
const configDir = "/var/lib/kube-proxy";

export function kubeProxyImage({ spec, version }: Pick<AddonInput, "spec" | "version">): string {
  return imageOf(spec.addons, spec.addons.kubeProxy.image, name, `v${version}`);
}

function configuration({ addons, network }: ClusterSpec): JsonObject {
  const { mode, privileged, conntrack } = addons.kubeProxy;
  // Go has no unit for days.
  const settings = Object.entries(conntrack).flatMap(([key, value]) =>
    value === null ? [] : [[key, typeof value === "string" ? `${parseDuration(value)}s` : value]],
  );
  return {
    apiVersion: "kubeproxy.config.k8s.io/v1alpha1",
    kind: "KubeProxyConfiguration",
    clientConnection: { kubeconfig: `${configDir}/kubeconfig.conf` },
    clusterCIDR: network.podCidrs.join(","),
    mode,
    conntrack: Object.fromEntries(settings.sort()),
    // NodePorts on localhost take a sysctl, which only a privileged container may write.
    iptables: { localhostNodePorts: privileged },
  };
}

export function kubeProxyManifests(input: AddonInput): JsonObject[] {
  // Not through the `kubernetes` Service, which only works once kube-proxy does.
  const cluster = { server: input.endpoint, "certificate-authority-data": base64(trustOf(input)) };
  const data = {
    "config.conf": jsonText(configuration(input.spec)),
    "kubeconfig.conf": jsonText(kubeconfigDocument(name, cluster, { tokenFile: `${serviceAccountDir}/token` })),
  };
  const { privileged } = input.spec.addons.kubeProxy;
  const container: JsonObject = {
    name,
    image: kubeProxyImage(input),
    imagePullPolicy: "IfNotPresent",
    command: ["/usr/local/bin/kube-proxy", `--config=${configDir}/config.conf`, "--hostname-override=$(NODE_NAME)"],
    env: [{ name: "NODE_NAME", valueFrom: { fieldRef: { fieldPath: "spec.nodeName" } } }],
    securityContext: privileged ? { privileged } : { capabilities: { add: ["NET_ADMIN", "NET_RAW"] } },
    volumeMounts: [
      { name: "config", mountPath: configDir, readOnly: true },
      { name: "xtables-lock", mountPath: "/run/xtables.lock" },
      ...(privileged ? [{ name: "modules", mountPath: "/lib/modules", readOnly: true }] : []),
    ],
  };
  const pod: JsonObject = {
    serviceAccountName: name,
    priorityClassName: "system-node-critical",
    hostNetwork: true,
    tolerations: [{ operator: "Exists" }],
    containers: [container],
    volumes: [
      { name: "config", configMap: { name } },
      { name: "xtables-lock", hostPath: { path: "/run/xtables.lock", type: "FileOrCreate" } },
      ...(privileged ? [{ name: "modules", hostPath: { path: "/lib/modules" } }] : []),
    ],
  };
  return [
    serviceAccount(name, name),
    clusterRoleBinding("airfield:node-proxier", "system:node-proxier", { kind: "ServiceAccount", name, namespace }),
    configMap(name, name, data),
    daemonSet(name, podTemplate(name, data, pod)),
  ];
}
