// One run of one Helm hook. Each step is in Postgres before the next begins, so a crash repeats none.
import type { InventoryEntry } from "@airfield/db";
import { formatDuration, type HelmHookAttempt, type JsonObject, objectTitle } from "@airfield/domain";
import { enterObject } from "../apply/enter.ts";
import { applyObjects } from "../apply/stages.ts";
import { endingOf } from "../completion.ts";
import type { ApplyContext } from "../context.ts";
import { isDeletedBy } from "../helm-hook-annotations.ts";
import { skipCommand } from "../helm-hook-standing.ts";
import { readOwn } from "../read-own.ts";
import { amendProgress } from "../release/record.ts";
import { withLongLife } from "../run-once/time-to-live.ts";
import type { ObjectSet } from "../sets.ts";
import { listAt, textAt, valueAt } from "../status.ts";
import { type Outcome, runTasks } from "../tasks.ts";
import { deleteHookObject, isAwaited } from "./leftovers.ts";
import { keepWaiting, timeLimitSeconds } from "./patience.ts";
import type { HelmHook } from "./plan.ts";

interface Run extends HelmHook {
  ctx: ApplyContext;
  set: ObjectSet;
  attempt: HelmHookAttempt;
}

/** A kind is served a moment after its CRD is stored. */
const newKindMs = 5000;

function entryOf({ ctx, set, wanted }: Run): InventoryEntry {
  return (
    ctx.ledger.find({ set: set.name, key: wanted.key }) ??
    ctx.ledger.amend(enterObject(ctx, wanted).entry, { helmHook: true })
  );
}

function goOn(run: Run, step: HelmHookAttempt["step"]): void {
  run.attempt = { ...run.attempt, step };
  amendProgress(run.ctx, run.set, { attempt: run.attempt });
}

/** One that is overdue is a failure, but is left running: the revision goes on if it ends well after all. */
function waiting(run: Run): Outcome {
  const { ctx, event, wanted, attempt } = run;
  if (keepWaiting(ctx, wanted.object, attempt.startedAt)) {
    const wayOut = event.endsWith("-delete")
      ? ` To go on without it, use ${skipCommand(run.ctx.cluster.name, run.set)}.`
      : "";
    return { state: "pending", message: `Waiting for the ${event} Helm hook ${objectTitle(entryOf(run))}.${wayOut}` };
  }
  const limit = formatDuration(timeLimitSeconds(wanted.object));
  const message = `This ${event} Helm hook has not finished in ${limit}. The bundle goes on once it does, or with ${skipCommand(run.ctx.cluster.name, run.set)}.`;
  return { state: "rejected", message };
}

function fail(run: Run, how: string): Outcome {
  goOn(run, "failed");
  const retry = `\`airfield cluster sync ${run.ctx.cluster.name}\``;
  const message = `This ${run.event} Helm hook ${how}. Run it again with ${retry}, or go on without it with ${skipCommand(run.ctx.cluster.name, run.set)}.`;
  return { state: "rejected", message };
}

async function clear(run: Run): Promise<Outcome> {
  const { ctx, set, wanted, attempt } = run;
  const entry = entryOf(run);
  // A Job or Pod that is still there would not run again, whatever its policy.
  const renewed = isAwaited(wanted.ref) || isDeletedBy(wanted.object, "before-hook-creation");
  if (renewed && !(await deleteHookObject(ctx, set, entry))) return waiting(run);
  if (textAt(await readOwn(ctx, set, entry), "metadata.deletionTimestamp") !== "") return waiting(run);
  const api = await ctx.clients.of(set);
  const early = ctx.services.clock.now().getTime() < attempt.startedAt + newKindMs;
  if (early && (await api.resourceOf(wanted.ref)) === undefined) return waiting(run);
  goOn(run, "making");
  return { state: "pending", message: "" };
}

async function make(run: Run): Promise<void> {
  const { ctx, wanted } = run;
  const task = enterObject(ctx, withLongLife(wanted));
  await ctx.saveAndCheck();
  if (!(await applyObjects(ctx, [task]))) return;
  // The time in which the cluster refused it does not count.
  run.attempt = { ...run.attempt, startedAt: ctx.services.clock.now().getTime() };
  goOn(run, "running");
}

async function definesServedKind({ ctx, set }: Run, crd: JsonObject): Promise<boolean> {
  const version = listAt(crd, "spec.versions").find((each) => valueAt(each, "served") === true);
  if (version === undefined) return true;
  const api = await ctx.clients.of(set);
  api.forgetKinds();
  const apiVersion = `${textAt(crd, "spec.group")}/${textAt(version, "name")}`;
  return (await api.resourceOf({ apiVersion, kind: textAt(crd, "spec.names.kind") })) !== undefined;
}

async function watch(run: Run): Promise<Outcome> {
  const { ctx, set, wanted } = run;
  const succeeded = { state: "applied", message: "" } as const;
  if (wanted.ref.kind === "CustomResourceDefinition") {
    return (await definesServedKind(run, wanted.object)) ? succeeded : waiting(run);
  }
  if (!isAwaited(wanted.ref)) return succeeded;
  const entry = entryOf(run);
  const live = await readOwn(ctx, set, entry);
  // After a restore, one of that name may be from an earlier run.
  if (live === undefined || textAt(live, "metadata.uid") !== entry.uid)
    return fail(run, "was removed before it finished");
  const ending = endingOf(live);
  if (ending === undefined) return waiting(run);
  return ending.succeeded ? succeeded : fail(run, /^\w+$/.test(ending.reason) ? `failed (${ending.reason})` : "failed");
}

/** Takes the attempt as far as it can go now. True once the hook has succeeded. */
export async function advance(ctx: ApplyContext, hook: HelmHook, attempt: HelmHookAttempt): Promise<boolean> {
  const run = { ...hook, ctx, set: hook.wanted.set, attempt };
  const take = (step: (run: Run) => Promise<Outcome>): Promise<void> =>
    runTasks(ctx, [{ set: run.set, entry: entryOf(run) }], () => step(run));
  if (run.attempt.step === "clearing") await take(clear);
  if (run.attempt.step === "making") await make(run);
  if (run.attempt.step === "running") await take(watch);
  return run.attempt.step === "running" && entryOf(run).state === "applied";
}
