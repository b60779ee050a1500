// The writes that let an object outlive its set.
import type { InventoryEntry } from "@airfield/db";
import { type JsonObject, objectKey, recordsIn, setAnnotation } from "@airfield/domain";
import { KubernetesError, refOf } from "@airfield/k8s";
import type { ApplyContext } from "../context.ts";
import { hangs } from "../failure.ts";
import { metadataOf } from "../ownership.ts";
import type { ObjectSet } from "../sets.ts";

/** Under a name that no set has, a restore does not take the object for one to prune, and any set may take it up. */
export async function markKept(
  ctx: ApplyContext,
  set: ObjectSet,
  entry: InventoryEntry,
  live: JsonObject,
): Promise<void> {
  const metadata = { uid: entry.uid, annotations: { [setAnnotation]: `kept/${set.name}` } };
  try {
    await ctx.beforeWrite(entry);
    await (await ctx.clients.of(set)).patch(refOf(live), "merge", { metadata });
  } catch (error) {
    // A cluster that is full, or has a dead webhook, must still get rid of a bundle. The object stays either way.
    if (!(error instanceof KubernetesError) || error.reason === "Unreachable") throw error;
    if (hangs(error)) ctx.noteStall(entry);
  }
}

/** Takes a StatefulSet's claims from it. They join the inventory first, and then leave as any claim of the set does. */
export async function freeClaims(
  ctx: ApplyContext,
  set: ObjectSet,
  entry: InventoryEntry,
  { live, claims }: { live: JsonObject; claims: readonly JsonObject[] },
): Promise<void> {
  for (const claim of claims) {
    const ref = refOf(claim);
    const identity = { ...ref, namespace: entry.namespace, key: objectKey(ref), uid: String(metadataOf(claim).uid) };
    const joining = { ...entry, ...identity, state: "pending", message: "", deletedUid: null } as const;
    if (ctx.ledger.find(joining) === undefined) ctx.ledger.put(joining);
  }
  await ctx.beforeWrite(entry);
  await ctx.saveAndCheck();
  const api = await ctx.clients.of(set);
  const { uid } = metadataOf(live);
  // Otherwise its controller would put the owner references back.
  const spec = { persistentVolumeClaimRetentionPolicy: { whenDeleted: "Retain" } };
  await api.patch(refOf(live), "merge", { metadata: { uid: uid ?? null }, spec });
  for (const claim of claims) {
    const ownerReferences = recordsIn(metadataOf(claim).ownerReferences).filter((owner) => owner.uid !== uid);
    await ctx.beforeWrite(refOf(claim));
    await api.patch(refOf(claim), "merge", { metadata: { ownerReferences } });
  }
}
