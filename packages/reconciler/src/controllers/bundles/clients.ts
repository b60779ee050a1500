import { bundleApplierGroup, personProfile } from "@airfield/controlplane";
import type { ClusterBundle } from "@airfield/db";
import type { CertifiedKey } from "@airfield/domain";
import type { TenantApi } from "@airfield/k8s";
import { issueCertificate } from "@airfield/pki";
import type { ReconcilerServices } from "../../ports.ts";
import { openTenant } from "../../tenant/open.ts";
import type { Vault } from "../../tenant/vault.ts";
import type { ObjectSet } from "./sets.ts";

const lifetimeSeconds = 600;

/** One pass's connections: the platform's for built-in sets, and each author's own for their bundles. */
export class Clients {
  private readonly services: ReconcilerServices;
  private readonly clusterId: string;
  private readonly vault: Vault;
  private readonly opened = new Map<string | undefined, Promise<TenantApi>>();

  constructor(services: ReconcilerServices, clusterId: string, vault: Vault) {
    this.services = services;
    this.clusterId = clusterId;
    this.vault = vault;
  }

  of({ bundle }: ObjectSet): Promise<TenantApi> {
    const api = this.opened.get(bundle?.authorId) ?? this.open(bundle);
    this.opened.set(bundle?.authorId, api);
    return api;
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.opened.values()].map(async (api) => (await api).close()));
  }

  private async open(bundle: ClusterBundle | undefined): Promise<TenantApi> {
    const { services, vault } = this;
    const client = bundle && (await this.credentialOf(bundle));
    const timeoutMs = services.settings.AIRFIELD_APPLY_TIMEOUT * 1000;
    return openTenant(services, { id: this.clusterId }, { vault, client, timeoutMs });
  }

  // What the author's own admin kubeconfig would hold, so that the deny rules, RBAC and the audit log all see them.
  private async credentialOf({ authorId, authorName }: ClusterBundle): Promise<CertifiedKey> {
    const person = { username: authorName, role: "admin", accessId: `bundles-${authorId}`, lifetimeSeconds } as const;
    const own = personProfile(person);
    const profile = { ...own, organizations: [...own.organizations, bundleApplierGroup] };
    return issueCertificate({ profile, signer: this.vault.open("people-ca"), now: this.services.clock.now() });
  }
}
