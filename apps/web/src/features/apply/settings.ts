import { spec } from "@/features/settings/catalogue.ts";
import { fileText, plain, wholeNumber, yesNo } from "@/features/settings/formats.ts";

const switched = { choices: { true: "On", false: "Off" } };
const image = { placeholder: "Upstream's", hint: "Without a tag, the tag follows the cluster's version." };
const timeout = { placeholder: "kube-proxy's default", hint: "A duration. 0s leaves the node's alone." };

export const coreDnsSettings = [
  spec("addons.coreDns.enabled", "coredns", "CoreDNS", yesNo, {
    ...switched,
    hint: "Turning it off removes Airfield's copy, never your own.",
  }),
  spec("addons.coreDns.replicas", "coredns-replicas", "Replicas", wholeNumber),
  spec("addons.coreDns.image", "coredns-image", "Image", plain, image),
  spec("addons.coreDns.corefile", "corefile", "Corefile", fileText("Corefile"), {
    placeholder: "The default Corefile",
    hint: "Replaces the whole default. The pods restart one by one.",
  }),
];

export const kubeProxySettings = [
  spec("addons.kubeProxy.enabled", "kube-proxy", "kube-proxy", yesNo, {
    ...switched,
    hint: "Turn it off for a CNI that replaces it.",
  }),
  spec("addons.kubeProxy.mode", "kube-proxy-mode", "Mode", plain, {
    choices: { iptables: "iptables", ipvs: "IPVS", nftables: "nftables" },
  }),
  spec("addons.kubeProxy.image", "kube-proxy-image", "Image", plain, image),
  spec("addons.kubeProxy.privileged", "kube-proxy-privileged", "Container", yesNo, {
    choices: { true: "Privileged", false: "Network capabilities only" },
  }),
  spec("addons.kubeProxy.conntrack.tcpEstablishedTimeout", "conntrack-established", "Idle TCP timeout", plain, timeout),
  spec("addons.kubeProxy.conntrack.tcpCloseWaitTimeout", "conntrack-close-wait", "CLOSE_WAIT timeout", plain, timeout),
  spec("addons.kubeProxy.conntrack.maxPerCore", "conntrack-per-core", "Tracked connections per core", wholeNumber, {
    placeholder: "kube-proxy's default",
    hint: "0 leaves the node's limit alone.",
  }),
];

export const konnectivitySettings = [
  spec("addons.konnectivity.enabled", "konnectivity", "Konnectivity", yesNo, switched),
  spec("addons.konnectivity.serverAddress", "konnectivity-server", "Server address", plain, {
    placeholder: "e.g. tunnel.example.test:8132",
  }),
  spec("addons.konnectivity.image", "konnectivity-image", "Agent image", plain, image),
  spec("addons.konnectivity.certificateAuthority", "konnectivity-ca", "The server's CA", fileText("tunnel-ca.crt"), {
    hint: "In PEM.",
  }),
];

export const registrySettings = [
  spec("addons.registry", "registry", "Registry", plain, { placeholder: "e.g. mirror.example.test/k8s" }),
];
