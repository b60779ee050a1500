import { z } from "zod";
import { addonsInput } from "./addons-schema.ts";
import { strictFields } from "./zod-issues.ts";

export const specLimits = {
  text: 512,
  replicas: 5,
  extraSans: 64,
  allowedCidrs: 128,
  admissionPlugins: 64,
  featureGates: 128,
  extraArgs: 128,
  argument: 4096,
  certificateAuthority: 65_536,
  auditPolicy: 65_536,
} as const;

const text = z.string().max(specLimits.text);
const perFamily = z.array(text).max(2, "Give at most two entries: one for IPv4 and one for IPv6.").nullish();
const plugins = z.array(text).max(specLimits.admissionPlugins).nullish();
const flags = z.array(z.string().max(specLimits.argument)).max(specLimits.extraArgs).nullish();

/** A spec, or a patch to one, as people write it. This checks the shape; `parseClusterSpec` checks the values. */
export const clusterSpecInput = strictFields({
  version: z
    .union([text, z.number()], 'Write a version such as "1.34".')
    .nullish()
    .describe('A minor or a full version, with or without "v"'),
  region: text.nullish().describe("Where the control plane runs; by default, wherever there is most room"),
  replicas: z.int().min(1).max(specLimits.replicas).nullish().describe("How many API servers run"),
  timeZone: text.nullish().describe("An IANA name such as Europe/Berlin, for CronJobs"),
  endpoint: strictFields({
    hostname: text.nullish().describe("A DNS name or an IP address, with or without a port"),
    port: z
      .int()
      .min(1)
      .max(65_535)
      .nullish()
      .describe("The port in kubeconfigs, by default the router's; needs a hostname"),
    extraSans: z.array(text).max(specLimits.extraSans).nullish().describe("Further names for the certificate"),
    allowedCidrs: z.array(text).max(specLimits.allowedCidrs).nullish().describe("Who may connect; empty is everyone"),
  }).nullish(),
  network: strictFields({
    serviceCidrs: perFamily,
    podCidrs: perFamily,
    dnsServiceIps: perFamily,
    clusterDomain: text.nullish(),
  })
    .nullish()
    .describe("Cannot be changed on an existing cluster"),
  admissionPlugins: strictFields({ enable: plugins, disable: plugins }).nullish(),
  featureGates: z.record(text, z.boolean().nullable()).nullish(),
  oidc: strictFields({
    issuerUrl: text.nullish(),
    clientId: text.nullish(),
    usernameClaim: text.nullish(),
    usernamePrefix: text.nullish(),
    groupsClaim: text.nullish(),
    groupsPrefix: text.nullish(),
    certificateAuthority: z.string().max(specLimits.certificateAuthority).nullish().describe("PEM certificates"),
  }).nullish(),
  auditPolicy: z.record(z.string(), z.unknown()).nullish().describe("An audit.k8s.io/v1 Policy"),
  cloudProvider: z.enum(["none", "external"]).nullish(),
  extraArgs: strictFields({ apiServer: flags, controllerManager: flags, scheduler: flags }).nullish(),
  addons: addonsInput.nullish(),
  maintenanceWindow: strictFields({
    days: z.array(text).max(7).nullish().describe("Such as Sat; empty is every day"),
    start: text.nullish().describe("A time of day in the cluster's time zone, such as 02:00"),
    duration: text.nullish().describe("From 30m to 1d; 4h by default"),
  })
    .nullish()
    .describe("When an operator's rollout may start on the cluster"),
  sleep: strictFields({
    sleepAt: text.nullish().describe("A cron schedule in the cluster's time zone, such as 0 20 * * MON-FRI"),
    wakeAt: text.nullish().describe("A cron schedule in the cluster's time zone, such as 0 7 * * MON-FRI"),
    idleAfter: text.nullish().describe("It falls asleep after this long without nodes or requests: 5s to 30d"),
    wakeOnConnect: z.boolean().nullish().describe("Whether a connection wakes it, and is held meanwhile"),
  }).nullish(),
  backups: strictFields({
    schedule: text.nullish().describe('Cron fields in the cluster\'s time zone, such as "30 2 * * *"; at most hourly'),
    keep: z.int().min(1).max(100).nullish().describe("How many scheduled backups are kept"),
    beforeUpgrade: z.boolean().nullish().describe("Whether an upgrade waits for a backup"),
  }).nullish(),
  deletion: strictFields({
    protected: z.boolean().nullish().describe("Refuses deletion"),
    policy: z.enum(["wait", "orphan", "retain"]).nullish().describe("By default the platform's"),
    orphanAfter: text.nullish().describe("A duration; by default the platform's"),
  }).nullish(),
});
export type ClusterSpecInput = z.infer<typeof clusterSpecInput>;
