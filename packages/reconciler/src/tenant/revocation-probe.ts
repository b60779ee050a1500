import { accessGroup, revokedReason } from "@airfield/controlplane";
import type { ClusterRecord } from "@airfield/db";
import type { Observation } from "@airfield/domain";
import { KubernetesError, type TenantApi } from "@airfield/k8s";
import type { ReconcilerServices } from "../ports.ts";
import { openTenant, platformAccess } from "./open.ts";
import type { Vault } from "./vault.ts";

const timeoutMs = 5000;

/** No admission webhook sees a read, so a dead one cannot hold this up. */
async function refuses(tenant: TenantApi, accessId: string): Promise<boolean> {
  const headers = { "impersonate-user": "airfield:revocation-check", "impersonate-group": accessGroup(accessId) };
  try {
    await tenant.text({ path: "/version", headers });
    return false;
  } catch (error) {
    if (!(error instanceof KubernetesError)) throw error;
    return error.message.includes(revokedReason);
  }
}

/** Whether each API server refuses the holders of all these access ids. */
export async function everyServerRefuses(
  services: ReconcilerServices,
  { id, region }: ClusterRecord,
  { vault, servers = [] }: { vault: Vault; servers: Observation["servers"] },
  accessIds: readonly string[],
): Promise<boolean> {
  if (accessIds.length === 0) return true;
  // From outside a region's network, enough connections to its address meet them all.
  const direct = (region.options?.network.workerAccess ?? "service") === "service";
  const tenants = direct
    ? servers.map((server) => services.tenants.connect({ ...server, ...platformAccess(id, vault), timeoutMs }))
    : await Promise.all(
        Array.from({ length: 8 * servers.length - 7 }, () => openTenant(services, { id }, { vault, timeoutMs })),
      );
  try {
    for (const accessId of accessIds) {
      if ((await Promise.all(tenants.map((tenant) => refuses(tenant, accessId)))).includes(false)) return false;
    }
    return tenants.length > 0;
  } finally {
    await Promise.all(tenants.map((tenant) => tenant.close()));
  }
}
