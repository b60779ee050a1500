import { z } from "zod";
import type { Keyring, Sealer } from "../credentials.ts";
import { resourceVersion } from "../resource-version.ts";
import { describeCause } from "./causes.ts";
import { type DatastoreHealth, datastoreHealth, fullShare, isNearlyFull } from "./health.ts";

export const datastoreState = z.enum(["active", "cordoned", "lost", "removed"]);
export type DatastoreState = z.infer<typeof datastoreState>;

/** How to reach a store and make tenants in it. All but the endpoints are PEM. */
export interface DatastoreConnection {
  endpoints: string[];
  caCertificate: string;
  adminCertificate: string;
  adminKey: string;
  signerCertificate: string;
  signerKey: string;
}

export interface SealedConnection extends Omit<DatastoreConnection, "adminKey" | "signerKey"> {
  sealedAdminKey: string;
  sealedSignerKey: string;
}

export function datastoreKeyContext(datastoreId: string, key: "admin" | "signer"): string {
  return `datastore/${datastoreId}/${key}`;
}

export function sealConnection(
  sealer: Sealer,
  datastoreId: string,
  { endpoints, caCertificate, adminCertificate, adminKey, signerCertificate, signerKey }: DatastoreConnection,
): SealedConnection {
  return {
    endpoints,
    caCertificate,
    adminCertificate,
    signerCertificate,
    sealedAdminKey: sealer.seal(adminKey, datastoreKeyContext(datastoreId, "admin")),
    sealedSignerKey: sealer.seal(signerKey, datastoreKeyContext(datastoreId, "signer")),
  };
}

export function unsealConnection(keyring: Keyring, datastoreId: string, sealed: SealedConnection): DatastoreConnection {
  const { endpoints, caCertificate, adminCertificate, signerCertificate } = sealed;
  return {
    endpoints,
    caCertificate,
    adminCertificate,
    signerCertificate,
    adminKey: keyring.unseal(sealed.sealedAdminKey, datastoreKeyContext(datastoreId, "admin")),
    signerKey: keyring.unseal(sealed.sealedSignerKey, datastoreKeyContext(datastoreId, "signer")),
  };
}

export interface TenantNames {
  prefix: string;
  user: string;
  role: string;
}

export function tenantNames(placementId: string): TenantNames {
  // Without the trailing slash, "/t1" would also match every key of "/t10".
  return { prefix: `/${placementId}/`, user: placementId, role: placementId };
}

export interface DatastoreLoad {
  name: string;
  state: DatastoreState;
  health: DatastoreHealth;
  tenants: number;
  maxTenants: number | null;
}

/** Why the store takes no new cluster, or undefined when it does. */
export function closedBecause({ name, state, health, tenants, maxTenants }: DatastoreLoad): string | undefined {
  if (state !== "active") return `Datastore ${name} is ${state}.`;
  if (health.cause !== null) return describeCause(name, health.cause);
  if (isNearlyFull(health)) return `Datastore ${name} has used over ${fullShare * 100}% of its quota.`;
  if (maxTenants !== null && tenants >= maxTenants) return `Datastore ${name} is at its limit of tenants.`;
  return undefined;
}

export const datastoreView = z.object({
  id: z.string(),
  name: z.string(),
  resourceVersion,
  state: datastoreState,
  embedded: z.boolean(),
  region: z.string().nullable().describe("The region that it is tied to; null serves any"),
  endpoints: z.array(z.string()),
  healthy: z.boolean(),
  problem: z.string().nullable().describe("Why it is not healthy, and the way out"),
  closedBecause: z.string().nullable().describe("Why it takes no new clusters; null when it does"),
  warnings: z.array(z.string()),
  health: datastoreHealth,
  tenants: z.number().int(),
  maxTenants: z.number().int().nullable(),
  orphans: z.number().int().describe("Open and retained records"),
  credentialsExpireAt: z.iso.datetime().describe("The earliest expiry of its admin and signing certificates"),
  createdAt: z.iso.datetime(),
});
export type DatastoreView = z.infer<typeof datastoreView>;

export const datastoreTenant = z.object({
  clusterId: z.string(),
  clusterName: z.string(),
  org: z.string(),
  prefix: z.string(),
  deleting: z.boolean(),
  storageBytes: z.number().describe("To within 1 MiB, with replaced versions that await compaction"),
});
export type DatastoreTenant = z.infer<typeof datastoreTenant>;

export const unowned = z.object({
  kind: z.enum(["user", "role", "prefix"]),
  name: z.string(),
  keys: z.number().int().nullable().describe("How many keys a prefix holds"),
});
export type Unowned = z.infer<typeof unowned>;

export const scanReport = z.object({
  items: z.array(unowned).describe("What is in the store and belongs to no cluster or orphan record"),
  truncated: z.boolean().describe("Whether there is more than is listed"),
});
export type ScanReport = z.infer<typeof scanReport>;
