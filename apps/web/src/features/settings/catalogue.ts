import { specLimits } from "@airfield/domain";
import type { Setting } from "./change.ts";
import {
  fileText,
  flagList,
  longList,
  onOff,
  plain,
  shortList,
  switchPairs,
  textPairs,
  wholeNumber,
} from "./formats.ts";

type Extras = Omit<Setting, "field" | "flag" | "label" | "format">;

export function spec(path: string, flag: string, label: string, format = plain, extras: Extras = {}): Setting {
  return { field: `spec.${path}`, flag, label, format, ...extras };
}

export const versionSetting = spec("version", "version", "Kubernetes version");

export const regionSetting = spec("region", "region", "Region");

export const endpointSettings = [
  spec("endpoint.hostname", "hostname", "Hostname", plain, {
    placeholder: "e.g. shop.example.test",
    hint: "Goes into the certificate and kubeconfigs. Point its DNS record at Airfield.",
  }),
  spec("endpoint.port", "port", "Port", wholeNumber, {
    placeholder: "The router's port",
    hint: "Only when a load balancer in front listens on another.",
  }),
  spec("endpoint.extraSans", "san", "Further names (SANs)", longList, {
    placeholder: "e.g. api.example.test",
    hint: "Names and addresses for the certificate, one per line.",
  }),
  spec("endpoint.allowedCidrs", "allow-cidr", "Allowed ranges", longList, {
    placeholder: "e.g. 203.0.113.0/24",
    hint: "Who may connect, one range per line. Empty lets everyone in.",
  }),
];

const perFamily = "For dual stack, an IPv4 and an IPv6 range.";

export const networkSettings = [
  spec("network.serviceCidrs", "service-cidr", "Service ranges", shortList, {
    placeholder: "10.96.0.0/16",
    hint: perFamily,
  }),
  spec("network.podCidrs", "pod-cidr", "Pod ranges", shortList, { placeholder: "10.244.0.0/16", hint: perFamily }),
  spec("network.dnsServiceIps", "dns-service-ip", "DNS service addresses", shortList, {
    placeholder: "The tenth of each service range",
  }),
  spec("network.clusterDomain", "cluster-domain", "Cluster domain", plain, { placeholder: "cluster.local" }),
];

const replicaCounts = Array.from({ length: specLimits.replicas }, (_, index) => String(index + 1));

export const generalSettings: Setting[] = [
  spec("replicas", "replicas", "API server replicas", wholeNumber, {
    choices: Object.fromEntries(replicaCounts.map((count) => [count, count])),
  }),
  spec("timeZone", "time-zone", "Time zone", plain, {
    placeholder: "UTC",
    hint: "For CronJobs. An IANA name such as Europe/Berlin.",
  }),
  spec("cloudProvider", "cloud-provider", "Cloud provider", plain, {
    choices: { none: "None", external: "External" },
    hint: "External leaves the cloud's controllers to a manager that you run.",
  }),
  {
    field: "labels",
    flag: "label",
    label: "Labels",
    format: textPairs,
    placeholder: "e.g. team=web",
    hint: "One name=value per line.",
  },
];

export const featureSettings = [
  spec("admissionPlugins.enable", "enable-admission-plugin", "Admission plugins to enable", longList, {
    placeholder: "e.g. AlwaysPullImages",
  }),
  spec("admissionPlugins.disable", "disable-admission-plugin", "Admission plugins to disable", longList, {
    placeholder: "e.g. DefaultStorageClass",
  }),
  spec("featureGates", "feature-gate", "Feature gates", switchPairs, { placeholder: "e.g. ImageVolume=true" }),
];

export const oidcSettings = [
  spec("oidc.issuerUrl", "oidc-issuer-url", "Issuer URL", plain, {
    placeholder: "e.g. https://id.example.test",
    hint: "Empty it to turn OIDC off.",
    heads: { field: "spec.oidc", flag: "oidc" },
  }),
  spec("oidc.clientId", "oidc-client-id", "Client ID"),
  spec("oidc.usernameClaim", "oidc-username-claim", "Username claim", plain, { placeholder: "sub" }),
  spec("oidc.usernamePrefix", "oidc-username-prefix", "Username prefix", plain, { placeholder: "oidc:" }),
  spec("oidc.groupsClaim", "oidc-groups-claim", "Groups claim"),
  spec("oidc.groupsPrefix", "oidc-groups-prefix", "Groups prefix", plain, { placeholder: "oidc:" }),
  spec("oidc.certificateAuthority", "oidc-ca", "The issuer's CA", fileText("oidc-ca.crt"), {
    hint: "In PEM. Not needed for a publicly trusted certificate.",
  }),
];

export const flagSettings = [
  spec("extraArgs.apiServer", "api-server-arg", "API server flags", flagList, {
    placeholder: "e.g. --max-requests-inflight=800",
  }),
  spec("extraArgs.controllerManager", "controller-manager-arg", "Controller manager flags", flagList, {
    placeholder: "e.g. --node-cidr-mask-size=23",
  }),
  spec("extraArgs.scheduler", "scheduler-arg", "Scheduler flags", flagList, { placeholder: "e.g. --v=4" }),
];

export const maintenanceSettings = [
  spec("maintenanceWindow.start", "maintenance-start", "Opens at", plain, {
    placeholder: "Any time",
    hint: "A time of day such as 02:00. Empty it to remove the window.",
    heads: { field: "spec.maintenanceWindow", flag: "maintenance-window" },
  }),
  spec("maintenanceWindow.duration", "maintenance-duration", "Stays open for", plain, { placeholder: "4h" }),
  spec("maintenanceWindow.days", "maintenance-day", "Days", shortList, {
    placeholder: "Every day",
    hint: "Such as Sat, Sun.",
  }),
];

export const deletionSettings = [
  spec("deletion.policy", "deletion-policy", "Deletion policy", plain, {
    choices: {
      "": "The platform's default",
      wait: "Wait until the data is purged",
      orphan: "Stop waiting after a time, purge later",
      retain: "Keep the data",
    },
    hint: "What a deletion does about the cluster's data in the datastore.",
  }),
  spec("deletion.orphanAfter", "orphan-after", "Stop waiting after", plain, {
    placeholder: "The platform's default",
    hint: "A duration such as 24h, for the policy that stops waiting.",
  }),
  spec("deletion.protected", "protect", "Protect from deletion", onOff, {
    hint: "Nobody can delete the cluster until this is turned off.",
  }),
];

export const sleepSettings = [
  spec("sleep.sleepAt", "sleep-at", "Falls asleep at", plain, {
    placeholder: "e.g. 0 20 * * MON-FRI",
    hint: "Cron: minute, hour, day, month and weekday, in the cluster's time zone.",
  }),
  spec("sleep.wakeAt", "wake-at", "Wakes at", plain, {
    placeholder: "e.g. 0 7 * * MON-FRI",
    hint: "Either schedule works without the other.",
  }),
  spec("sleep.idleAfter", "idle-after", "Falls asleep when idle for", plain, {
    placeholder: "Never",
    hint: "A duration such as 30m, with no nodes and no requests.",
  }),
  spec("sleep.wakeOnConnect", "wake-on-connect", "Wake on connect", onOff, {
    hint: "kubectl waits while the cluster starts. Anyone in the allowed ranges can wake it.",
  }),
];
