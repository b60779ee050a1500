import { bundleApplierGroup, personProfile } from "@airfield/controlplane";
import type { ClusterRecord } from "@airfield/db";
import { accessIdPrefix, type BundleState, belongsToPlatform, type CertifiedKey } from "@airfield/domain";
import type { TenantApi } from "@airfield/k8s";
import { issueCertificate } from "@airfield/pki";
import type { ReconcilerServices } from "../../ports.ts";
import { openTenant } from "../../tenant/open.ts";
import type { Vault } from "../../tenant/vault.ts";

const lifetimeSeconds = 600;

/** The platform's connection for built-in sets and the catalogue, and each author's own for their bundles. */
export interface Clients {
  of(set: { bundle?: BundleState }): Promise<TenantApi>;
  close(): Promise<unknown>;
}

export function clientsOf(services: ReconcilerServices, cluster: ClusterRecord, vault: Vault): Clients {
  const opened = new Map<string | undefined, Promise<TenantApi>>();

  // What the author's own admin kubeconfig would hold, so that the deny rules, RBAC and the audit log all see them.
  function credentialOf({ authorId, authorName }: BundleState): Promise<CertifiedKey> {
    const own = personProfile({
      username: authorName,
      role: "admin",
      // After a restore of the platform, the deny rules refuse every id without the prefix.
      accessId: `${accessIdPrefix(cluster.platformRestoredAt)}bundles-${authorId}`,
      lifetimeSeconds,
    });
    const profile = { ...own, organizations: [...own.organizations, bundleApplierGroup] };
    return issueCertificate({ profile, signer: vault.open("people-ca"), now: services.clock.now() });
  }
  async function open(bundle: BundleState | undefined): Promise<TenantApi> {
    const timeoutMs = services.settings.AIRFIELD_APPLY_TIMEOUT * 1000;
    return openTenant(
      services,
      { id: cluster.id },
      { vault, client: bundle && (await credentialOf(bundle)), timeoutMs },
    );
  }
  return {
    of(set) {
      const bundle = set.bundle && !belongsToPlatform(set.bundle) ? set.bundle : undefined;
      const api = opened.get(bundle?.authorId) ?? open(bundle);
      opened.set(bundle?.authorId, api);
      return api;
    },
    close: () => Promise.allSettled([...opened.values()].map(async (api) => (await api).close())),
  };
}
