import type { BackupManifest } from "@airfield/backup";
import type { ClusterRecord, ManagedObject, Repositories, TransferRecord } from "@airfield/db";
import { type EntryPages, objectKey, orNotFound, setNameOf } from "@airfield/domain";
import { inspectCertificate } from "@airfield/pki";
import { openBackup } from "../../../backups/files.ts";
import { sieveOf } from "../../../backups/sieve.ts";
import { loadVault, rootKeys } from "../../../tenant/vault.ts";
import type { TransferContext } from "./context.ts";
import { matchReleases } from "./releases.ts";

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

/** Hands `fill` what is restored of the backup, and then stores the keys that the cluster lacks. */
export function fromBackup(ctx: TransferContext, fill: (pages: EntryPages) => Promise<string>): Promise<string> {
  const { services, cluster } = ctx;
  const backupId = ctx.transfer.backupId ?? "";
  return openBackup(services, backupId, async ({ manifest, pages }) => {
    const backup = orNotFound(await services.store.backups.find(backupId), "backup", backupId);
    const bundleNames = await services.store.bundles.namesAttachedTo(cluster.id);
    const sieve = await sieveOf(services, backup, manifest, { clusterId: cluster.id, bundleNames });
    const broughtBack: ManagedObject[] = [];
    async function* sifted(): EntryPages {
      for await (const page of pages) {
        const fates = page.map(sieve);
        broughtBack.push(...fates.flatMap(({ managed }) => managed ?? []));
        yield fates.flatMap(({ entry }) => entry ?? []);
      }
    }
    const digest = await fill(sifted());
    await adoptKeys(ctx, manifest);
    await ctx.record("note the objects of bundles", () => ({ broughtBack }));
    return digest;
  });
}

/** Puts what bundles and add-ons had made back in the inventory, so that what they no longer want is pruned again. */
export async function takeStock(tx: Repositories, cluster: ClusterRecord, transfer: TransferRecord): Promise<void> {
  const { backupId, broughtBack: objects } = transfer;
  if (!backupId || !objects?.length) return;
  await tx.bundles.hold(cluster.organizationId);
  const bundles = await tx.bundles.ofCluster(cluster.id);
  const bundleIds = new Map(bundles.map((bundle) => [setNameOf(bundle), bundle.id]));
  const unchecked = {
    state: "pending",
    leaving: false,
    message: "",
    digest: "",
    fingerprint: null,
    uid: null,
  } as const;
  const entries = objects.map((object) => ({
    ...object,
    ...unchecked,
    key: objectKey(object),
    bundleId: bundleIds.get(object.set) ?? null,
    changedAt: tx.clock.now(),
  }));
  await tx.applyJobs.begin(cluster.id);
  await tx.inventory.add(cluster.id, entries);
  // Otherwise a new cluster would install its bundles afresh over their data, with new passwords and the install's hooks.
  const attached = bundles.flatMap((bundle) => (bundle.attached ? [bundle.id] : []));
  await tx.backupReleases.handTo(backupId, cluster.id, attached);
  await matchReleases(tx, cluster.id, backupId, objects);
}
