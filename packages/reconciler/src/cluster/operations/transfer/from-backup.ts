import type { BackupManifest } from "@airfield/backup";
import { bootstrapTokenRef } from "@airfield/controlplane";
import type { EntryPages, StoredEntry } from "@airfield/domain";
import { inspectCertificate } from "@airfield/pki";
import { openBackup } from "../../../backups/files.ts";
import { loadVault, rootKeys } from "../../../tenant/vault.ts";
import type { TransferContext } from "./context.ts";

function joinTokenKey(id: string): string {
  const { namespace, name } = bootstrapTokenRef(id);
  return `secrets/${namespace}/${name}`;
}

/** The CAs that aggregated APIs trust. An API server makes it when it is missing, but only ever adds to it. */
const delegatedTrustKey = "configmaps/kube-system/extension-apiserver-authentication";

/** A revoked join token must not come back, and no credential of the original's may open a new cluster. */
async function withoutFormerAccess(
  { services, cluster, transfer }: TransferContext,
  pages: EntryPages,
): Promise<EntryPages> {
  const tokens = await services.store.joinTokens.ofCluster(cluster.id);
  const revoked = new Set(tokens.flatMap(({ id, revokedAt }) => (revokedAt === null ? [] : joinTokenKey(id))));
  const decoder = new TextDecoder();
  function stays(entry: StoredEntry): boolean {
    const key = decoder.decode(entry.key);
    if (transfer.kind !== "clone") return !revoked.has(key);
    return key !== delegatedTrustKey && !key.startsWith(joinTokenKey(""));
  }
  async function* filtered(): EntryPages {
    for await (const page of pages) yield page.filter(stays);
  }
  return filtered();
}

/**
 * A cluster keeps the keys that it has: its nodes trust those, and a retired key must stay retired. A new cluster
 * takes only the key that decrypts its Secrets, so that no credential of the original opens it.
 */
async function adoptKeys(ctx: TransferContext, { keys }: BackupManifest): Promise<void> {
  const { cluster, transfer, services, now } = ctx;
  const vault = await loadVault(services, cluster.id);
  const wanted = transfer.kind === "clone" ? (["encryption-key"] as const) : rootKeys;
  const credentials = wanted.flatMap((name) => {
    const key = keys.find((each) => each.name === name);
    if (key === undefined || vault.find(name) !== undefined) return [];
    const { publicPart, secret } = key;
    const notAfter = name.endsWith("-ca") ? inspectCertificate(publicPart).notAfter : null;
    const reason = `Taken from backup ${transfer.backupId}.`;
    return vault.seal({ name, slot: "current", publicPart, notAfter, renewAt: null, reason, issuedAt: now }, secret);
  });
  if (credentials.length === 0) return;
  await ctx.commit("store the backup's keys", (tx) => tx.credentials.add(ctx.cluster.id, credentials));
}

/** Hands `fill` the backup's objects, and then stores the keys that the cluster lacks. */
export function fromBackup(ctx: TransferContext, fill: (pages: EntryPages) => Promise<string>): Promise<string> {
  return openBackup(ctx.services, ctx.transfer.backupId ?? "", async ({ manifest, pages }) => {
    const digest = await fill(await withoutFormerAccess(ctx, pages));
    await adoptKeys(ctx, manifest);
    return digest;
  });
}
