import type { ClusterSpecInput } from "@airfield/domain";
import { type Command, InvalidArgumentError, Option } from "commander";
import { RefusedInput, readInput, repeated, wholeNumber } from "../frame/index.ts";
import { assignment } from "./assignments.ts";

interface SpecFlag {
  /** Its place in the spec. */
  path: string;
  option(): Option;
  /** Turns the flag's value, a file's name, into the field's. */
  load?(flag: string, file: string): Promise<unknown>;
}

function text(path: string, flags: string, help: string): SpecFlag {
  return { path, option: () => new Option(flags, help) };
}

function count(path: string, flags: string, help: string): SpecFlag {
  return { path, option: () => new Option(flags, help).argParser(wholeNumber) };
}

function list(path: string, flags: string, help: string): SpecFlag {
  return { path, option: () => new Option(flags, `${help} (repeatable)`).argParser(repeated) };
}

function choice(path: string, flags: string, help: string, choices: string[]): SpecFlag {
  return { path, option: () => new Option(flags, help).choices(choices) };
}

function gateValue(value: string): boolean {
  if (value !== "true" && value !== "false") throw new InvalidArgumentError("Write Name=true or Name=false.");
  return value === "true";
}

export async function loadText(flag: string, file: string): Promise<string> {
  const { decodeManifest } = await import("@airfield/manifest");
  return decodeManifest(await readInput(flag, file));
}

export async function loadYaml(flag: string, file: string): Promise<unknown> {
  const [{ parseDocument }, source] = await Promise.all([import("yaml"), loadText(flag, file)]);
  const document = parseDocument(source, { merge: true });
  const [error] = document.errors;
  if (error) throw new RefusedInput(`${flag}: The file is not one YAML or JSON document. ${error.message}`);
  let value: unknown;
  try {
    value = JSON.parse(JSON.stringify(document.toJS()));
  } catch {
    throw new RefusedInput(`${flag}: The file's aliases are unknown, circular or too many. Write them out.`);
  }
  // In a patch, null would remove the policy.
  if (value === null) throw new RefusedInput(`${flag}: The file is empty.`);
  return value;
}

export const specFlags: SpecFlag[] = [
  text("version", "--version <version>", "a Kubernetes version, such as 1.34"),
  text("region", "--region <name>", "where it runs, fixed at creation (default: where there is most room)"),
  count("replicas", "--replicas <count>", "how many API servers run"),
  text("timeZone", "--time-zone <zone>", "for CronJobs and schedules, such as Europe/Berlin"),
  text("endpoint.hostname", "--hostname <name>", "the name in kubeconfigs and in the certificate"),
  count("endpoint.port", "--port <port>", "the port in kubeconfigs; needs a hostname"),
  list("endpoint.extraSans", "--san <name>", "a further name or address for the certificate"),
  list("endpoint.allowedCidrs", "--allow-cidr <cidr>", "a range that may connect"),
  list("network.serviceCidrs", "--service-cidr <cidr>", "the range of Services"),
  list("network.podCidrs", "--pod-cidr <cidr>", "the range of Pods"),
  list("network.dnsServiceIps", "--dns-service-ip <ip>", "the cluster DNS address"),
  text("network.clusterDomain", "--cluster-domain <domain>", "the cluster's DNS suffix"),
  list("extraArgs.apiServer", "--api-server-arg <flag>", "a flag for kube-apiserver"),
  list("extraArgs.controllerManager", "--controller-manager-arg <flag>", "a flag for kube-controller-manager"),
  list("extraArgs.scheduler", "--scheduler-arg <flag>", "a flag for kube-scheduler"),
  {
    path: "featureGates",
    option: () =>
      new Option("--feature-gate <name=bool>", "set a gate, or remove it with Name- (repeatable)").argParser(
        assignment(gateValue),
      ),
  },
  list("admissionPlugins.enable", "--enable-admission-plugin <name>", "an admission plugin to turn on"),
  list("admissionPlugins.disable", "--disable-admission-plugin <name>", "an admission plugin to turn off"),
  text("oidc.issuerUrl", "--oidc-issuer-url <url>", "accept tokens of this OIDC issuer"),
  text("oidc.clientId", "--oidc-client-id <id>", "the audience of those tokens"),
  text("oidc.usernameClaim", "--oidc-username-claim <claim>", "the claim that names the user"),
  text("oidc.usernamePrefix", "--oidc-username-prefix <prefix>", "put before user names"),
  text("oidc.groupsClaim", "--oidc-groups-claim <claim>", "the claim that lists groups"),
  text("oidc.groupsPrefix", "--oidc-groups-prefix <prefix>", "put before group names"),
  { ...text("oidc.certificateAuthority", "--oidc-ca <file>", "the issuer's CA, in PEM"), load: loadText },
  { ...text("auditPolicy", "--audit-policy <file>", "an audit.k8s.io/v1 Policy, in YAML or JSON"), load: loadYaml },
  choice("cloudProvider", "--cloud-provider <kind>", "who runs the cloud controllers", ["none", "external"]),
  text("addons.registry", "--registry <registry>", "a mirror to pull the add-ons from"),
  text("addons.coreDns.enabled", "--coredns", "keep CoreDNS in the cluster (the default)"),
  text("addons.coreDns.image", "--coredns-image <image>", "its image"),
  count("addons.coreDns.replicas", "--coredns-replicas <count>", "its number of pods"),
  { ...text("addons.coreDns.corefile", "--corefile <file>", "its whole configuration"), load: loadText },
  text("addons.kubeProxy.enabled", "--kube-proxy", "keep kube-proxy in the cluster (the default)"),
  text("addons.kubeProxy.image", "--kube-proxy-image <image>", "its image"),
  choice("addons.kubeProxy.mode", "--kube-proxy-mode <mode>", "its mode", ["iptables", "ipvs", "nftables"]),
  text("addons.kubeProxy.privileged", "--kube-proxy-privileged", "run it privileged (the default)"),
  count("addons.kubeProxy.conntrack.maxPerCore", "--conntrack-per-core <count>", "0 leaves the node's limit alone"),
  text("addons.kubeProxy.conntrack.tcpEstablishedTimeout", "--conntrack-established <duration>", "idle TCP timeout"),
  text("addons.kubeProxy.conntrack.tcpCloseWaitTimeout", "--conntrack-close-wait <duration>", "CLOSE_WAIT timeout"),
  text("addons.konnectivity.enabled", "--konnectivity", "keep Konnectivity's agents in the cluster"),
  text("addons.konnectivity.image", "--konnectivity-image <image>", "their image"),
  text("addons.konnectivity.serverAddress", "--konnectivity-server <host:port>", "the server that they dial"),
  {
    ...text("addons.konnectivity.certificateAuthority", "--konnectivity-ca <file>", "that server's CA, in PEM"),
    load: loadText,
  },
  text("maintenanceWindow.start", "--maintenance-start <time>", "when rollouts may begin, such as 02:00"),
  text("maintenanceWindow.duration", "--maintenance-duration <duration>", "for how long after that"),
  list("maintenanceWindow.days", "--maintenance-day <day>", "on which day, such as Sat"),
  text("sleep.sleepAt", "--sleep-at <cron>", 'when it falls asleep, such as "0 20 * * MON-FRI"'),
  text("sleep.wakeAt", "--wake-at <cron>", 'when it wakes, such as "0 7 * * MON-FRI"'),
  text("sleep.idleAfter", "--idle-after <duration>", "fall asleep after this long without nodes or requests"),
  text("sleep.wakeOnConnect", "--wake-on-connect", "let a connection wake it"),
  text("backups.schedule", "--backup-schedule <cron>", 'when to back up, such as "30 2 * * *"'),
  count("backups.keep", "--backup-keep <count>", "how many scheduled backups to keep"),
  text("backups.beforeUpgrade", "--backup-before-upgrade", "back up before each upgrade (the default)"),
  choice("deletion.policy", "--deletion-policy <policy>", "what deletion does about the data", [
    "wait",
    "orphan",
    "retain",
  ]),
  text("deletion.orphanAfter", "--orphan-after <duration>", "how long the policy orphan waits for the datastore"),
  text("deletion.protected", "--protect", "refuse deletion"),
];

/** What `--clear` takes, and the field that each resets. */
export const clearablePaths: Record<string, string> = {
  ...Object.fromEntries(specFlags.map(({ option, path }) => [option().name(), path])),
  oidc: "oidc",
  "maintenance-window": "maintenanceWindow",
};

const negations: Record<string, string> = {
  coredns: "leave CoreDNS out",
  "kube-proxy": "leave kube-proxy out",
  "kube-proxy-privileged": "give it network capabilities only",
  konnectivity: "leave Konnectivity out (the default)",
  "wake-on-connect": "stay asleep when a client connects (the default)",
  "backup-before-upgrade": "upgrade without a backup",
  protect: "allow deletion",
};

/** The headings of `--help`, by the spec's top-level field. */
const headings: Record<string, string> = {
  endpoint: "Endpoint:",
  network: "Network, fixed at creation:",
  extraArgs: "Components:",
  featureGates: "Components:",
  admissionPlugins: "Components:",
  auditPolicy: "Components:",
  cloudProvider: "Components:",
  oidc: "OIDC:",
  addons: "Add-ons:",
  maintenanceWindow: "Maintenance window:",
  sleep: "Sleep:",
  backups: "Backups:",
  deletion: "Deletion:",
};

export function withSpecFlags(command: Command): Command {
  command
    .optionsGroup("Settings:")
    .option("--label <key=value>", "set a label, or remove it with key- (repeatable)", assignment(String));
  for (const { option, path } of specFlags) {
    const flag = option();
    const negation = negations[flag.name()];
    command.optionsGroup(headings[path.replace(/\..*/, "")] ?? "Settings:").addOption(flag);
    if (negation) command.option(`--no-${flag.name()}`, negation);
  }
  return command.optionsGroup("Options:");
}

type Tree = { [field: string]: unknown };

function setAt(tree: Tree, path: string, value: unknown): void {
  const [field = "", ...inner] = path.split(".");
  tree[field] = inner.length === 0 ? value : { ...(tree[field] as Tree | undefined) };
  if (inner.length > 0) setAt(tree[field] as Tree, inner.join("."), value);
}

/** The fields that the flags set, as a merge patch. The server checks the values, and names the field of a bad one. */
export async function specFrom(command: Command, cleared: string[] = []): Promise<ClusterSpecInput> {
  const spec: Tree = {};
  for (const [name, path] of Object.entries(clearablePaths)) {
    if (cleared.includes(name)) setAt(spec, path, null);
  }
  for (const { option, path, load } of specFlags) {
    const flag = option();
    const value = command.getOptionValue(flag.attributeName());
    if (value === undefined) continue;
    const clash = cleared.find((name) => `${path}.`.startsWith(`${clearablePaths[name]}.`));
    if (clash) throw new RefusedInput(`--clear ${clash}: It contradicts --${flag.name()}. Leave one out.`);
    setAt(spec, path, load ? await load(`--${flag.name()}`, value) : value);
  }
  return spec;
}
