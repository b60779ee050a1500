import type { InventoryEntry } from "@airfield/db";
import { type JsonObject, mergePatch, type ObjectState, objectTitle } from "@airfield/domain";
import { KubernetesError, refOf, type TenantApi } from "@airfield/k8s";
import { madeByKubernetes, undoable } from "../built-in.ts";
import { endingOf, restartsPod, runsOnce } from "../completion.ts";
import type { ApplyContext } from "../context.ts";
import { ownPart } from "../digests.ts";
import { failureOf, storable, withoutValues } from "../failure.ts";
import { isApplied, patchAt, replicasPath, staleDefaults, valueAt } from "../fields.ts";
import { makerOf, metadataOf, rivalsIn } from "../ownership.ts";
import { joinSet, type ObjectSet, type Wanted } from "../sets.ts";
import { claimedPart } from "./placeholders.ts";
import { isConfirmed, mayRefuseChange, reasonToSpare, replaceCommand, validateAsNew } from "./replace.ts";
import { isShared, onlyShares } from "./shared.ts";

/** What applying one object would come to. */
export interface Trial {
  action: "unchanged" | "create" | "change" | "replace" | "refused";
  live?: JsonObject | undefined;
  /** The answer to the dry run of a change. */
  result?: JsonObject | undefined;
  /** Whether it is somebody else's, and serves as it is. */
  others?: boolean;
  /** Of a refusal. */
  state?: ObjectState;
  message?: string;
  error?: KubernetesError;
  /** Whether a replacement would apply it, once confirmed. */
  replaceable?: boolean;
  /** How to confirm the replacement. It acts on the saved revision, so a preview leaves it out. */
  offer?: string;
  /** Whether the change takes fields from others. */
  force?: boolean;
  /** Defaults that the change removes. */
  cleared?: (readonly string[])[];
  /** Fields that it no longer states, and that keep their value. */
  released?: (readonly string[])[];
}

export interface TrialOptions {
  /** A list has shown that there is no such object. */
  absent?: boolean;
  /** False spares a new object its dry run, when the write follows at once. */
  dryRun?: boolean;
}

interface Subject {
  ctx: ApplyContext;
  api: TenantApi;
  wanted: Wanted;
  entry: InventoryEntry;
}

const longestCause = 300;
const deletionPatienceMs = 120_000;

export function fingerprintOf(ctx: ApplyContext, wanted: Wanted, live: JsonObject): string {
  const claimed = claimedPart(wanted.object, live);
  return ctx.digest([claimed, ownPart(live, claimed)]);
}

/** Whether the object is Kubernetes' own, and the bundle only sets fields on it. */
export function isBorrowed({ set, object }: Wanted, live: JsonObject | undefined): boolean {
  return set.bundle !== undefined && madeByKubernetes(live ?? object);
}

/** What is sent for the object. */
export async function bodyOf(
  api: TenantApi,
  wanted: Wanted,
  live?: JsonObject,
  guard?: JsonObject,
): Promise<JsonObject> {
  const claimed = claimedPart(wanted.object, live);
  const object = isBorrowed(wanted, live) ? undoable(claimed, live) : claimed;
  const { namespace: _, ...metadata } = metadataOf(object);
  const scope = (await api.resourceOf(wanted.ref))?.namespaced && { namespace: wanted.ref.namespace ?? "default" };
  return { ...object, metadata: { ...metadata, ...scope, ...guard } };
}

function readLive(api: TenantApi, { ref }: Wanted): Promise<JsonObject | undefined> {
  return api.read({ ...ref, namespace: ref.namespace ?? "default" });
}

function refused(state: ObjectState, message: string, more: Partial<Trial> = {}): Trial {
  return { action: "refused", state, message, ...more };
}

export function refusalBy(error: KubernetesError, { set, object }: Wanted): Trial {
  return { action: "refused", ...failureOf(error, set.bundle && object), error };
}

function notOurs({ field, bundle }: ObjectSet): string {
  const alternative = field ? `set ${field}.enabled to false` : bundle && "take it out of the bundle";
  const remedy = alternative ? `Delete it, or ${alternative}.` : "Delete it, and Airfield makes its own.";
  return `It exists, and Airfield did not make it, so it is left alone. ${remedy}`;
}

/** Half an add-on beside the tenant's own copy would serve nobody, and could take the copy's traffic. */
async function tenantsOwnPart({ ctx, api, wanted: { set } }: Subject): Promise<Wanted | undefined> {
  for (const part of set.field === undefined ? [] : set.objects) {
    const [live, entry] = [await readLive(api, part), ctx.ledger.find({ set: set.name, key: part.key })];
    if (live !== undefined && entry !== undefined && makerOf(live, entry) === undefined) return part;
  }
  return undefined;
}

/** Undefined when a webhook with side effects stands in the way: then only the write can tell. */
async function dryRun(
  { ctx, api, wanted }: Subject,
  body: JsonObject,
  force: boolean,
): Promise<JsonObject | undefined> {
  await ctx.beforeDryRun(wanted.ref);
  return api.apply(body, { force, dryRun: true }).catch((error: unknown) => {
    if (error instanceof KubernetesError && error.message.endsWith("does not support dry run")) return undefined;
    throw error;
  });
}

async function tryCreate(subject: Subject, options: TrialOptions): Promise<Trial> {
  const theirs = await tenantsOwnPart(subject);
  if (theirs) return refused("conflict", `Not made, since the cluster has its own ${objectTitle(theirs.ref)}.`);
  const { api, wanted } = subject;
  if (options.dryRun !== false) await dryRun(subject, await bodyOf(api, wanted), isBorrowed(wanted, undefined));
  return { action: "create" };
}

/** `error` is the server's refusal of the change, if it made one. */
async function tryReplace({ api, wanted }: Subject, live: JsonObject, error?: KubernetesError): Promise<Trial> {
  const { set } = wanted;
  if (set.bundle === undefined || (error && !mayRefuseChange(error))) throw error;
  const body = await bodyOf(api, wanted);
  await validateAsNew(api, body, live);
  const refusal = error ? failureOf(error, wanted.object).message : "Another image would restart it";
  const cause = storable(refusal, longestCause).replace(/\.$/, "");
  const spared = await reasonToSpare(api, body, live);
  if (spared) return refused("rejected", `${cause}. Airfield never replaces it, since ${spared}.`, { error });
  const once = runsOnce({ ref: wanted.ref, object: live });
  if (isConfirmed(set, refOf(live)) || (once && endingOf(live))) return { action: "replace", live };
  const why = once ? "It has changed, and is still running. It is replaced once it has ended" : cause;
  const offer = `To delete it and make it anew, run: ${replaceCommand(set.bundle, refOf(live))}`;
  return refused("rejected", `${why}.`, { error, replaceable: true, offer, live });
}

async function tryChange(subject: Subject, live: JsonObject, force: boolean): Promise<Trial> {
  const { api, wanted } = subject;
  const body = await bodyOf(api, wanted, live);
  // A count that is left out is being handed to an autoscaler. The server would set it to one.
  const dropsCount = isApplied(live, replicasPath) && valueAt(body, replicasPath) === undefined;
  const released = dropsCount && (await api.hasScale(wanted.ref)) ? [replicasPath] : [];
  const tried = released.reduce(
    (all, path) => mergePatch(all, patchAt(path, valueAt(live, path) ?? null)) as JsonObject,
    body,
  );
  try {
    const result = await dryRun(subject, tried, force);
    if (result && restartsPod(live, result)) return tryReplace(subject, live);
    return { action: "change", live, force, released, result };
  } catch (error) {
    if (!(error instanceof KubernetesError)) throw error;
    if (!force && error.causes[0]?.reason === "FieldManagerConflict") {
      const rivals = rivalsIn(error, live);
      if (rivals.length === 0) return tryChange(subject, live, true);
      const fields = withoutValues([...new Set(error.causes.map(({ field }) => field))].join(", "), wanted.object);
      const message = `${rivals.join(", ")} also applies ${fields}. Leave that out in one of the two.`;
      return refused("conflict", message, { error });
    }
    const cleared = staleDefaults(error, body, live);
    return cleared.length > 0 ? { action: "change", live, force, released, cleared } : tryReplace(subject, live, error);
  }
}

function whileDeleted({ ctx, wanted, entry }: Subject, live: JsonObject): Trial {
  const { deletionTimestamp, finalizers, uid } = metadataOf(live);
  const holders = Array.isArray(finalizers) ? `, which waits for the finalizer ${finalizers.join(", ")}` : "";
  const overdue = ctx.services.clock.now().getTime() - Date.parse(String(deletionTimestamp)) > deletionPatienceMs;
  const replacing = uid === entry.uid && (isConfirmed(wanted.set, refOf(live)) || runsOnce(wanted)) && !overdue;
  const message = `It is being deleted${holders}. Airfield makes it again once it is gone.`;
  return refused(replacing ? "pending" : "blocked", message);
}

async function decide(subject: Subject, options: TrialOptions): Promise<Trial> {
  const { ctx, api, wanted, entry } = subject;
  const { set } = wanted;
  if (wanted.ambiguous) return refused("rejected", "The bundle has it twice, with different content. Keep one.");
  const live = options.absent ? undefined : await readLive(api, wanted);
  if (live === undefined) return tryCreate(subject, options);

  const maker = makerOf(live, entry);
  const owner = ctx.setsWanting(refOf(live)).find(({ name }) => name === maker && name !== set.name);
  if (isShared(wanted) && (maker === undefined || owner)) {
    return metadataOf(live).deletionTimestamp
      ? whileDeleted(subject, live)
      : { action: "unchanged", live, others: true };
  }
  if (maker === undefined && !isBorrowed(wanted, live)) return refused("conflict", notOurs(set));
  if (owner && !onlyShares(owner, wanted)) {
    return refused("conflict", `It belongs to ${maker}. Take it out of one of the two.`);
  }
  if (metadataOf(live).deletionTimestamp) return whileDeleted(subject, live);
  const unchanged = metadataOf(live).uid === entry.uid && entry.fingerprint === fingerprintOf(ctx, wanted, live);
  // Nodes cannot join without the join settings, whoever else claims them.
  return unchanged ? { action: "unchanged", live } : tryChange(subject, live, set.name === joinSet);
}

/** Reads the object and asks the server what it would make of the wanted one. It writes nothing, anywhere. */
export async function tryObject(
  ctx: ApplyContext,
  wanted: Wanted,
  entry: InventoryEntry,
  options: TrialOptions = {},
): Promise<Trial> {
  try {
    return await decide({ ctx, api: await ctx.clients.of(wanted.set), wanted, entry }, options);
  } catch (error) {
    if (!(error instanceof KubernetesError) || error.reason === "Unreachable") throw error;
    return refusalBy(error, wanted);
  }
}
