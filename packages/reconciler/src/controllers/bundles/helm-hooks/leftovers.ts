// What Helm hooks made stays in the inventory for as long as it exists, and is never repaired.
import type { InventoryEntry } from "@airfield/db";
import { type JsonObject, objectTitle } from "@airfield/domain";
import { refOf } from "@airfield/k8s";
import { endingOf, isJob, isPod } from "../completion.ts";
import type { ApplyContext } from "../context.ts";
import { isDeletedBy } from "../helm-hook-annotations.ts";
import { readOwn } from "../read-own.ts";
import { deleteRecorded, recordKept } from "../removal/departures.ts";
import { restoreTimeToLive } from "../run-once/time-to-live.ts";
import type { ObjectSet } from "../sets.ts";
import { listAt, textAt, valueAt } from "../status.ts";
import { type Outcome, runTasks } from "../tasks.ts";
import { keepWaiting } from "./patience.ts";

const inPlace = { state: "applied", message: "" } as const;

function entriesOf(ctx: ApplyContext, set: ObjectSet): InventoryEntry[] {
  return ctx.ledger.all().filter((entry) => entry.set === set.name);
}

export function isAwaited(kind: { apiVersion: string; kind: string }): boolean {
  return isJob(kind) || isPod(kind);
}

/** An object may have become a hook or ceased to be one, or have come back with a restore. */
export function enterHelmHooks(ctx: ApplyContext, set: ObjectSet): void {
  // Later in a removal, they have been handed over to it.
  if (!set.bundle?.attached && set.release?.progress?.phase !== "pre") return;
  const ordinary = new Set(set.objects.map(({ key }) => key));
  const hooks = new Set(set.helmHooks?.map(({ key }) => key));
  for (const entry of entriesOf(ctx, set)) {
    if (entry.helmHook && ordinary.has(entry.key)) ctx.ledger.amend(entry, { helmHook: false, digest: "" });
    if (!entry.helmHook && hooks.has(entry.key) && !ordinary.has(entry.key)) {
      ctx.ledger.amend(entry, { ...inPlace, helmHook: true, leaving: false });
    }
  }
}

/** Deletes the object if the set made it. True once it is gone. */
export async function deleteHookObject(ctx: ApplyContext, set: ObjectSet, entry: InventoryEntry): Promise<boolean> {
  const live = await readOwn(ctx, set, entry);
  if (live === undefined) return true;
  if (textAt(live, "metadata.deletionTimestamp") !== "") return false;
  await deleteRecorded(ctx, set, entry, live);
  return (await readOwn(ctx, set, entry)) === undefined;
}

async function isAtWork(ctx: ApplyContext, set: ObjectSet, live: JsonObject): Promise<boolean> {
  const { namespace, name, ...kind } = refOf(live);
  const labelSelector = `batch.kubernetes.io/job-name=${name}`;
  const api = await ctx.clients.of(set);
  const pods = isPod(kind) ? [live] : await api.list({ apiVersion: "v1", kind: "Pod", namespace }, { labelSelector });
  return pods.some(
    (pod) =>
      textAt(pod, "status.phase") === "Running" ||
      listAt(pod, "status.initContainerStatuses").some((status) => valueAt(status, "state.running") !== undefined),
  );
}

/** Whether an object that no attempt is about has to go now. */
async function fateOf(
  ctx: ApplyContext,
  set: ObjectSet,
  { key }: InventoryEntry,
  live: JsonObject,
): Promise<"stays" | "goes" | "awaited"> {
  const progress = set.release?.progress;
  const runs = isAwaited(refOf(live));
  const ending = endingOf(live);
  // Its clean-up was refused, or a newer revision or a restore came in between.
  if (!progress) return isDeletedBy(live, "hook-succeeded") && (!runs || ending?.succeeded) ? "goes" : "stays";
  const skipped = runs && ending === undefined && progress.done.includes(key);
  if (skipped) return "goes";
  if (!runs || progress.phase !== "pre") return "stays";
  // Charts put the revision in the names of Jobs, which would pile up.
  if (ending) return set.helmHooks?.some((hook) => hook.key === key) ? "stays" : "goes";
  // It might otherwise start in the middle of a later revision.
  if (!(await isAtWork(ctx, set, live))) return "goes";
  return keepWaiting(ctx, live, Date.parse(textAt(live, "metadata.creationTimestamp"))) ? "awaited" : "stays";
}

async function lookAfter(ctx: ApplyContext, set: ObjectSet, entry: InventoryEntry): Promise<Outcome | "gone"> {
  const live = await readOwn(ctx, set, entry);
  if (live === undefined) return "gone";
  const fate = await fateOf(ctx, set, entry, live);
  if (fate === "goes") return (await deleteHookObject(ctx, set, entry)) ? "gone" : inPlace;
  if (fate === "awaited") {
    return { state: "pending", message: `Waiting for ${objectTitle(entry)}, a Helm hook of an earlier revision.` };
  }
  await restoreTimeToLive(ctx, set, live);
  // A clean-up that was refused is tried again in a moment, and would be announced again.
  const awaitsCleanUp = set.release?.progress?.done.includes(entry.key) && isDeletedBy(live, "hook-succeeded");
  return awaitsCleanUp && entry.state !== "pending" ? {} : inPlace;
}

/** Forgets what is gone. False while a hook that an earlier revision started is still at work. */
export async function checkLeftovers(ctx: ApplyContext, set: ObjectSet): Promise<boolean> {
  const present = set.release?.progress?.attempt?.key;
  const left = entriesOf(ctx, set).filter(({ helmHook, key }) => helmHook && key !== present);
  await runTasks(
    ctx,
    left.map((entry) => ({ set, entry })),
    ({ entry }) => lookAfter(ctx, set, entry),
  );
  return left.every((entry) => ctx.ledger.find(entry)?.state !== "pending");
}

/** Hands what the hooks of a leaving bundle made over to its removal. */
export function giveUpLeftovers(ctx: ApplyContext, set: ObjectSet): void {
  const left = entriesOf(ctx, set).filter(({ helmHook }) => helmHook);
  const definitions = left.filter(({ kind }) => kind === "CustomResourceDefinition");
  for (const entry of left) ctx.ledger.amend(entry, { helmHook: false });
  for (const entry of definitions) ctx.ledger.drop(entry);
  recordKept(
    ctx,
    set,
    definitions.map((entry) => ({ entry, reason: "it is the CRD of a Helm hook" })),
  );
}
