import { settingAt, settingsIn, switchedOnOrOff } from "../settings/declared.ts";
import { fileText } from "../settings/formats.ts";

const image = { placeholder: "Upstream's", hint: "Without a tag, the tag follows the cluster's version." };
const timeout = { placeholder: "kube-proxy's default", hint: "A duration. 0s leaves the node's alone." };

export const coreDnsSettings = settingsIn("addons.coreDns", {
  enabled: { hint: "Turning it off removes Airfield's copy, never your own." },
  image,
  corefile: {
    format: fileText("Corefile"),
    placeholder: "The default Corefile",
    hint: "Replaces the whole default. The pods restart one by one.",
  },
});

export const kubeProxySettings = settingsIn("addons.kubeProxy", {
  enabled: { hint: "Turn it off for a CNI that replaces it." },
  mode: { choices: { iptables: "iptables", ipvs: "IPVS", nftables: "nftables" } },
  image,
  privileged: { choices: { true: "Privileged", false: "Network capabilities only" } },
  tcpEstablishedTimeout: timeout,
  tcpCloseWaitTimeout: timeout,
  maxPerCore: { placeholder: "kube-proxy's default", hint: "0 leaves the node's limit alone." },
});

export const konnectivitySettings = settingsIn("addons.konnectivity", {
  enabled: switchedOnOrOff,
  serverAddress: { placeholder: "e.g. tunnel.example.test:8132" },
  image,
  certificateAuthority: { format: fileText("tunnel-ca.crt"), hint: "In PEM." },
});

export const registrySettings = [settingAt("addons.registry", { placeholder: "e.g. mirror.example.test/k8s" })];

// Their choices come from the catalogue: see choice-settings.ts.
export const cniField = settingAt("addons.cni");
export const catalogueField = settingAt("addons.catalogue");
