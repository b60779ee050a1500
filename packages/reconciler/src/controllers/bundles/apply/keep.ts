import type { InventoryEntry } from "@airfield/db";
import { type JsonObject, objectTitle } from "@airfield/domain";
import { KubernetesError, refOf, type TenantApi } from "@airfield/k8s";
import type { ApplyContext } from "../context.ts";
import { ownPart } from "../digests.ts";
import { makerOf, metadataOf, rivalsIn } from "../ownership.ts";
import { joinSet, type ObjectSet, type Wanted } from "../sets.ts";
import type { Outcome } from "../tasks.ts";

function readLive(api: TenantApi, { ref }: Wanted): Promise<JsonObject | undefined> {
  return api.read({ ...ref, namespace: ref.namespace ?? "default" });
}

function conflict(message: string): Outcome {
  return { state: "conflict", message };
}

function notOurs({ field, bundle }: ObjectSet): string {
  const alternative = field ? `set ${field}.enabled to false` : bundle && "take it out of the bundle";
  const remedy = alternative ? `Delete it, or ${alternative}.` : "Delete it, and Airfield makes its own.";
  return `It exists, and Airfield did not make it, so it is left alone. ${remedy}`;
}

/** Half an add-on beside the tenant's own copy would serve nobody, and could take the copy's traffic. */
async function tenantsOwnPart(ctx: ApplyContext, api: TenantApi, set: ObjectSet): Promise<Wanted | undefined> {
  for (const part of set.field === undefined ? [] : set.objects) {
    const [live, entry] = [await readLive(api, part), ctx.ledger.find({ set: set.name, key: part.key })];
    if (live !== undefined && entry !== undefined && makerOf(live, entry) === undefined) return part;
  }
  return undefined;
}

async function write(
  ctx: ApplyContext,
  api: TenantApi,
  wanted: Wanted,
  guard: JsonObject,
  force = false,
): Promise<Outcome> {
  const { namespace: _, ...metadata } = metadataOf(wanted.object);
  const namespace = (await api.resourceOf(wanted.ref))?.namespaced ? (wanted.ref.namespace ?? "default") : null;
  const body = { ...wanted.object, metadata: { ...metadata, ...(namespace ? { namespace } : {}), ...guard } };
  await ctx.beforeWrite(wanted.ref);
  const written = await api.apply(body, { force });
  const fingerprint = ctx.digest([wanted.object, ownPart(written, wanted.object)]);
  return { state: "applied", message: "", namespace, uid: String(metadataOf(written).uid), fingerprint };
}

async function create(ctx: ApplyContext, api: TenantApi, wanted: Wanted, entry: InventoryEntry): Promise<Outcome> {
  const theirs = await tenantsOwnPart(ctx, api, wanted.set);
  if (theirs) return conflict(`Not made, since the cluster has its own ${objectTitle(theirs.ref)}.`);
  // No object has this version, so one that the tenant made since it was read is refused rather than taken over.
  const outcome = await write(ctx, api, wanted, { resourceVersion: "1" });
  return entry.state === "applied" ? { ...outcome, message: "Made again after it was deleted." } : outcome;
}

async function update(ctx: ApplyContext, api: TenantApi, wanted: Wanted, live: JsonObject): Promise<Outcome> {
  const guard = { uid: metadataOf(live).uid ?? null };
  try {
    // Nodes cannot join without these, whoever else claims them.
    return await write(ctx, api, wanted, guard, wanted.set.name === joinSet);
  } catch (error) {
    if (!(error instanceof KubernetesError && error.causes[0]?.reason === "FieldManagerConflict")) throw error;
    const rivals = rivalsIn(error, live);
    if (rivals.length === 0) return write(ctx, api, wanted, guard, true);
    ctx.failed = true;
    // List keys in a path are values of the manifest.
    const fields = new Set(error.causes.map(({ field }) => field.replace(/\[[^\]]*\]/g, "[]")));
    return conflict(`${rivals.join(", ")} also applies ${[...fields].join(", ")}. Leave that out in one of the two.`);
  }
}

/** Makes one object as it should be, and says how it stands. It writes only when something differs. */
export async function keep(ctx: ApplyContext, wanted: Wanted, entry: InventoryEntry): Promise<Outcome> {
  const { set } = wanted;
  const api = await ctx.clients.of(set);
  const live = await readLive(api, wanted);
  if (live === undefined) return create(ctx, api, wanted, entry);

  const maker = makerOf(live, entry);
  if (maker === undefined) return conflict(notOurs(set));
  if (maker !== set.name && ctx.setsWanting(refOf(live)).some(({ name }) => name === maker)) {
    return conflict(`It belongs to ${maker}. Take it out of one of the two.`);
  }
  if (metadataOf(live).deletionTimestamp) {
    ctx.failed = true;
    return { state: "blocked", message: "It is being deleted. Airfield makes it again once it is gone." };
  }
  const sameObject = metadataOf(live).uid === entry.uid;
  if (sameObject && entry.fingerprint === ctx.digest([wanted.object, ownPart(live, wanted.object)])) {
    return entry.state === "applied" ? {} : { state: "applied", message: "" };
  }
  const outcome = await update(ctx, api, wanted, live);
  // A write that gives back what was read has repaired nothing: a controller added something beside our fields.
  const repaired = outcome.fingerprint !== ctx.digest([wanted.object, ownPart(live, wanted.object)]);
  const drifted = entry.state === "applied" && outcome.state === "applied" && repaired;
  return drifted ? { ...outcome, message: "Repaired after it was changed in the cluster." } : outcome;
}
