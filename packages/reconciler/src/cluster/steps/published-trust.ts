import { type AuthorityName, isRecord, waitsFor } from "@airfield/domain";
import type { TenantApi } from "@airfield/k8s";
import { splitCertificates } from "@airfield/pki";
import { withTenant } from "../../tenant/open.ts";
import type { Vault } from "../../tenant/vault.ts";
import type { ClusterContext } from "../context.ts";

const ref = {
  apiVersion: "v1",
  kind: "ConfigMap",
  namespace: "kube-system",
  name: "extension-apiserver-authentication",
};
const authoritiesByKey: Record<string, AuthorityName[]> = {
  "client-ca-file": ["cluster-ca", "people-ca"],
  "requestheader-client-ca-file": ["front-proxy-ca"],
};
/** A webhook can hold a write for half a minute. */
const timeoutMs = 3000;

const compact = (certificate: string): string => certificate.replace(/\s/g, "");

/** Aggregated APIs trust the CAs in this ConfigMap. An API server adds its own there, and drops only expired ones. */
export async function removeRetiredAuthorities(ctx: ClusterContext, vault: Vault): Promise<void> {
  // Past the quota the API server may trust single certificates in place of a CA, and would write them back.
  if (!["ok", "warning", "full"].includes(ctx.facts.storage.state) || waitsFor(ctx.cluster, "wake")) return;
  const prune = async (tenant: TenantApi): Promise<void> => {
    const { data, metadata } = (await tenant.read(ref)) ?? {};
    if (!isRecord(data) || !isRecord(metadata)) return;
    const changes = Object.entries(authoritiesByKey).flatMap(([key, names]) => {
      const trusted = names.flatMap((name) => vault.trusted(name).flatMap(splitCertificates).map(compact));
      const published = splitCertificates(String(data[key]));
      const kept = published.filter((certificate) => trusted.includes(compact(certificate)));
      return kept.length < published.length ? [[key, kept.join("")]] : [];
    });
    if (changes.length === 0) return;
    const patch = {
      metadata: { resourceVersion: String(metadata.resourceVersion) },
      data: Object.fromEntries(changes),
    };
    await ctx.effect("remove retired CAs", () => tenant.patch(ref, "merge", patch, { timeoutMs }));
  };
  await withTenant(ctx.services, ctx.cluster.id, prune, { vault });
}
