// What Helm hooks made stays in the inventory for as long as it exists, and is never repaired.
import type { InventoryEntry } from "@airfield/db";
import { type JsonObject, objectTitle } from "@airfield/domain";
import { refOf } from "@airfield/k8s";
import type { ApplyContext } from "../context.ts";
import { listAt, textAt, valueAt } from "../health/status.ts";
import { readOwn } from "../read-own.ts";
import { deleteRecorded, recordKept } from "../removal/departures.ts";
import { endingOf, isJob, isPod } from "../run-once/completion.ts";
import { restoreTimeToLive } from "../run-once/time-to-live.ts";
import type { ObjectSet } from "../sets.ts";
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
  if (!set.bundle?.attached) return;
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

async function lookAfter(ctx: ApplyContext, set: ObjectSet, entry: InventoryEntry): Promise<Outcome | "gone"> {
  const live = await readOwn(ctx, set, entry);
  if (live === undefined) return "gone";
  if (!isAwaited(entry)) return inPlace;
  await restoreTimeToLive(ctx, set, live);
  const progress = set.release?.progress;
  if (progress?.phase !== "pre") return inPlace;
  if (endingOf(live) !== undefined) {
    // Charts put the revision in the names of Jobs, which would pile up.
    if (set.helmHooks?.some(({ key }) => key === entry.key)) return inPlace;
  } else if (await isAtWork(ctx, set, live)) {
    if (!keepWaiting(ctx, live, Date.parse(textAt(live, "metadata.creationTimestamp")))) return inPlace;
    return { state: "pending", message: `Waiting for ${objectTitle(entry)}, a Helm hook of an earlier revision.` };
  }
  // One that has not started might otherwise do so in the middle of a later revision.
  return (await deleteHookObject(ctx, set, entry)) ? "gone" : inPlace;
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
