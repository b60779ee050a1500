import { z } from "zod";
import { addonsSpec } from "./addons-schema.ts";

const texts = z.array(z.string());

/** A spec as it is stored and returned: every field present, every value in its one spelling. */
export const clusterSpec = z.object({
  version: z.string().describe('A full version without "v"'),
  region: z.string().nullable().default(null).describe("The region that was asked for; status.region is the one given"),
  replicas: z.number().int(),
  timeZone: z.string(),
  endpoint: z.object({
    hostname: z.string().nullable().describe("A DNS name or an IP address"),
    port: z.number().int().nullable().describe("The port in kubeconfigs; null takes the router's"),
    extraSans: texts,
    allowedCidrs: texts,
  }),
  network: z.object({ serviceCidrs: texts, podCidrs: texts, dnsServiceIps: texts, clusterDomain: z.string() }),
  admissionPlugins: z.object({ enable: texts, disable: texts }),
  featureGates: z.record(z.string(), z.boolean()),
  oidc: z
    .object({
      issuerUrl: z.string(),
      clientId: z.string(),
      usernameClaim: z.string(),
      usernamePrefix: z.string(),
      groupsClaim: z.string().nullable(),
      groupsPrefix: z.string(),
      certificateAuthority: z.string().nullable(),
    })
    .nullable(),
  auditPolicy: z.record(z.string(), z.unknown()).nullable().describe("An audit.k8s.io/v1 Policy"),
  cloudProvider: z.enum(["none", "external"]),
  extraArgs: z.object({ apiServer: texts, controllerManager: texts, scheduler: texts }),
  addons: addonsSpec,
  maintenanceWindow: z
    .object({ days: texts, start: z.string(), duration: z.string() })
    .nullable()
    .default(null)
    .describe("When an operator's rollout may start on the cluster, in its time zone; null is any time"),
  sleep: z.object({
    sleepAt: z.string().nullable().describe("A cron schedule in the cluster's time zone"),
    wakeAt: z.string().nullable().describe("A cron schedule in the cluster's time zone"),
    idleAfter: z.string().nullable().describe("It falls asleep after this long without nodes or requests"),
    wakeOnConnect: z.boolean().describe("Whether a connection wakes it"),
  }),
  backups: z.object({
    schedule: z.string().nullable().describe("Five cron fields, in the cluster's time zone; null is no schedule"),
    keep: z.number().int(),
    beforeUpgrade: z.boolean(),
  }),
  deletion: z.object({
    protected: z.boolean(),
    policy: z.enum(["wait", "orphan", "retain"]).nullable().describe("Null takes the platform's policy"),
    orphanAfter: z.string().nullable().describe("A duration; null takes the platform's"),
  }),
});
export type ClusterSpec = z.infer<typeof clusterSpec>;
