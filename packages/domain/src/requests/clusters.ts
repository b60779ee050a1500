import { z } from "zod";
import { changePlan, clusterView } from "../cluster.ts";
import { kubeconfigRole, rotationTarget } from "../credentials.ts";
import { resourceVersionOption } from "../resource-version.ts";
import { clusterLabels, clusterName, clusterSpecInput, labelChanges, strictFields } from "../spec/index.ts";

const pemLimit = 64 * 1024;

export const authorityInput = strictFields({
  certificate: z.string().max(pemLimit).optional().describe("PEM; an intermediate is followed by its chain"),
  privateKey: z.string().max(pemLimit).optional().describe("PEM"),
  pkcs12: z
    .base64()
    .max(2 * pemLimit)
    .optional()
    .describe("Instead of certificate and privateKey"),
  password: z.string().max(1024).optional(),
}).describe("Your own root or intermediate, to be the cluster's CA");
export type AuthorityInput = z.infer<typeof authorityInput>;

export const dryRunOption = z.boolean().optional().describe("Check and describe the change without making it");
export const previewDigest = z.string().describe("Stands for the change with all its consequences");
export const previewDigestOption = z
  .string()
  .max(64)
  .optional()
  .describe("From a dry run. The change is refused if it would now do anything else");
export const forceOption = z.boolean().optional().describe("Retire it although nodes depend on it, and cut them off");
export const asleepOption = z
  .boolean()
  .optional()
  .describe("A new cluster starts asleep: nothing runs until it is woken");

export const createClusterInput = z.object({
  name: clusterName,
  labels: clusterLabels.optional(),
  spec: clusterSpecInput.optional(),
  certificateAuthority: authorityInput.optional(),
  asleep: asleepOption,
  idempotencyKey: z.string().min(1).max(255).optional().describe("Over REST, also the Idempotency-Key header"),
  dryRun: dryRunOption,
});
export type CreateClusterInput = z.infer<typeof createClusterInput>;

export const updateClusterInput = z.object({
  labels: clusterLabels.optional().describe("Replaces all labels"),
  labelChanges: labelChanges.optional().describe("Sets these labels, removes those that are null, and keeps the rest"),
  spec: clusterSpecInput.optional().describe("A merge patch: lists are replaced, and null resets a field"),
  resourceVersion: resourceVersionOption,
  previewDigest: previewDigestOption,
  expectedGeneration: z.number().int().optional().describe("Refuse the change at any other generation"),
  force: z.boolean().optional().describe("For an admin: upgrade in spite of the obstacles that are forceable"),
  dryRun: dryRunOption,
});
export type UpdateClusterInput = z.infer<typeof updateClusterInput>;

export const appliedManifest = z.object({
  items: z.array(clusterView),
  plans: z.array(changePlan),
  previewDigest,
  warnings: z.array(z.string()),
});
export type AppliedManifest = z.infer<typeof appliedManifest>;

export const rotationInput = z.object({
  target: rotationTarget,
  confirm: z.boolean().optional().describe("Retire the old keys without waiting for a confirmation"),
  force: forceOption,
  certificateAuthority: authorityInput.optional(),
});
export type RotationInput = z.infer<typeof rotationInput>;

export const credentialInput = z.object({
  role: kubeconfigRole.optional().describe("By default the most that the caller may have"),
  ttl: z.string().max(32).default("1h").describe("Up to 24h"),
  clusterId: z.string().max(32).optional().describe("Refuse if the name now belongs to another cluster"),
});
export type CredentialInput = z.infer<typeof credentialInput>;

/** `expiresAt` is null for the exec form, which renews itself. */
export const issuedKubeconfig = z.object({
  kubeconfig: z.string(),
  role: kubeconfigRole,
  expiresAt: z.iso.datetime().nullable(),
});
export type IssuedKubeconfig = z.infer<typeof issuedKubeconfig>;

export const issuedCredential = z.object({
  certificate: z.string(),
  privateKey: z.string(),
  role: kubeconfigRole,
  expiresAt: z.iso.datetime(),
});
export type IssuedCredential = z.infer<typeof issuedCredential>;
