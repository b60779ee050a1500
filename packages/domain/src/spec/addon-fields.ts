import type { Fields } from "./field-types.ts";

const image = {
  type: "text",
  default: null,
  label: "Image",
  help: "its image",
  description: "Replaces the upstream image; without a tag it takes the default one",
} as const;
const timeout = { type: "text", default: null, description: "A duration; 0s leaves the node's alone" } as const;

const coreDns = {
  enabled: {
    type: "switch",
    default: true,
    flag: "--coredns",
    label: "CoreDNS",
    help: "keep CoreDNS in the cluster (the default)",
    helpOff: "leave CoreDNS out",
  },
  replicas: {
    type: "count",
    min: 1,
    max: 20,
    default: 2,
    flag: "--coredns-replicas <count>",
    label: "Replicas",
    help: "its number of pods",
  },
  image: { ...image, flag: "--coredns-image <image>" },
  corefile: {
    type: "file",
    default: null,
    flag: "--corefile <file>",
    label: "Corefile",
    help: "its whole configuration",
    description: "Replaces the whole default Corefile",
  },
} as const satisfies Fields;

const conntrack = {
  tcpEstablishedTimeout: {
    ...timeout,
    flag: "--conntrack-established <duration>",
    label: "Idle TCP timeout",
    help: "idle TCP timeout",
  },
  tcpCloseWaitTimeout: {
    ...timeout,
    flag: "--conntrack-close-wait <duration>",
    label: "CLOSE_WAIT timeout",
    help: "CLOSE_WAIT timeout",
  },
  maxPerCore: {
    type: "count",
    min: 0,
    max: 2 ** 31 - 1,
    default: null,
    flag: "--conntrack-per-core <count>",
    label: "Tracked connections per core",
    help: "0 leaves the node's limit alone",
    description: "0 leaves the node's limit alone",
  },
} as const satisfies Fields;

const kubeProxy = {
  enabled: {
    type: "switch",
    default: true,
    flag: "--kube-proxy",
    label: "kube-proxy",
    help: "keep kube-proxy in the cluster (the default)",
    helpOff: "leave kube-proxy out",
  },
  mode: {
    type: "choice",
    choices: ["iptables", "ipvs", "nftables"],
    default: "iptables",
    flag: "--kube-proxy-mode <mode>",
    label: "Mode",
    help: "its mode",
  },
  image: { ...image, flag: "--kube-proxy-image <image>" },
  privileged: {
    type: "switch",
    default: true,
    flag: "--kube-proxy-privileged",
    label: "Container",
    help: "run it privileged (the default)",
    helpOff: "give it network capabilities only",
    description: "False runs it with network capabilities only",
  },
  conntrack: { fields: conntrack },
} as const satisfies Fields;

const konnectivity = {
  enabled: {
    type: "switch",
    default: false,
    flag: "--konnectivity",
    label: "Konnectivity",
    help: "keep Konnectivity's agents in the cluster",
    helpOff: "leave Konnectivity out (the default)",
  },
  serverAddress: {
    type: "text",
    default: null,
    flag: "--konnectivity-server <host:port>",
    label: "Server address",
    help: "the server that they dial",
    description: "HOST:PORT at which nodes reach the Konnectivity server",
  },
  image: { ...image, flag: "--konnectivity-image <image>", label: "Agent image", help: "their image" },
  certificateAuthority: {
    type: "file",
    default: null,
    flag: "--konnectivity-ca <file>",
    label: "The server's CA",
    help: "that server's CA, in PEM",
    description: "PEM certificates that the server is checked against",
  },
} as const satisfies Fields;

export const addonFields = {
  cni: {
    type: "text",
    default: null,
    flag: "--cni <name>",
    label: "CNI",
    help: "a CNI from `airfield catalogue list`, or none",
    description: "A CNI of the catalogue, or none. Left out, a new cluster gets the operator's default",
  },
  catalogue: {
    type: "gates",
    flag: "--addon <name=bool>",
    label: "From the catalogue",
    help: "turn another entry of the catalogue on or off",
    description: "The catalogue's other entries, each true or false. A new cluster also gets the operator's defaults",
  },
  registry: {
    type: "text",
    default: null,
    flag: "--registry <registry>",
    label: "Registry",
    help: "a mirror to pull the add-ons from",
    description: "A mirror of the upstream registry",
  },
  coreDns: { fields: coreDns },
  kubeProxy: { fields: kubeProxy },
  konnectivity: { fields: konnectivity },
} as const satisfies Fields;
