import { type HelmHookAttempt, newId, objectTitle } from "@airfield/domain";
import { precedesRelease } from "@airfield/helm";
import type { ApplyTask } from "../apply/enter.ts";
import { applyObjects } from "../apply/stages.ts";
import type { ApplyContext } from "../context.ts";
import { isDeletedBy } from "../helm-hook-annotations.ts";
import { readOwn } from "../read-own.ts";
import { amendProgress, notePreHooksDone } from "../release/record.ts";
import { stillToApply } from "../run-once/made.ts";
import { restoreTimeToLive } from "../run-once/time-to-live.ts";
import type { ObjectSet } from "../sets.ts";
import { runTasks, type Task } from "../tasks.ts";
import { advance } from "./attempt.ts";
import { checkLeftovers, deleteHookObject, isAwaited } from "./leftovers.ts";
import { type HelmHook, helmHooksOfPhase } from "./plan.ts";

/** What hooks are made in, or of. */
export function isGroundwork({ entry }: Task): boolean {
  return entry.kind === "Namespace" || entry.kind === "CustomResourceDefinition";
}

function precedesHooks(task: ApplyTask): boolean {
  const { set, wanted, entry } = task;
  if (set.bundle?.source.chart && entry.kind !== "Namespace") return precedesRelease(wanted.object);
  return isGroundwork(task) && entry.uid === null;
}

/** Once a hook has ended, its object is deleted if its policy says so, or else gets its time to live. */
async function cleanUp(
  ctx: ApplyContext,
  { wanted }: HelmHook,
  ending: "hook-succeeded" | "hook-failed",
): Promise<void> {
  const { set, key, object } = wanted;
  const entry = ctx.ledger.find({ set: set.name, key });
  if (!entry?.helmHook) return;
  await runTasks(ctx, [{ set, entry }], async () => {
    if (isDeletedBy(object, ending)) {
      const gone = await deleteHookObject(ctx, set, entry);
      // The entry of one that failed stays, to show that.
      return gone && ending === "hook-succeeded" ? "gone" : {};
    }
    const live = await readOwn(ctx, set, entry);
    if (live !== undefined) await restoreTimeToLive(ctx, set, live);
    return {};
  });
}

async function cleanUpSucceeded(ctx: ApplyContext, hooks: readonly HelmHook[]): Promise<void> {
  for (const hook of hooks.toReversed()) await cleanUp(ctx, hook, "hook-succeeded");
}

/** Does what a person asked about the present attempt. */
function obeyRequest(ctx: ApplyContext, set: ObjectSet, hooks: readonly HelmHook[]): void {
  const { progress, hookRequest } = set.release ?? {};
  if (!progress?.attempt) return;
  const { id, key, step } = progress.attempt;
  const skips = hookRequest === `skip ${id}`;
  if (!skips && hookRequest !== `retry ${id}`) return;
  // The failure took away the accounts and settings that the remaining hooks need.
  const needed = hooks.filter(
    ({ wanted }) => step === "failed" && isDeletedBy(wanted.object, "hook-succeeded") && !isAwaited(wanted.ref),
  );
  const done = progress.done.filter((each) => !needed.some(({ wanted }) => wanted.key === each));
  amendProgress(ctx, set, { attempt: null, done: skips ? [...done, key] : done });
  const entry = ctx.ledger.find({ set: set.name, key });
  if (entry) ctx.ledger.amend(entry, { state: "pending", message: "" });
  const hook = hooks.find(({ wanted }) => wanted.key === key);
  if (skips && hook) {
    const title = objectTitle(hook.wanted.ref);
    ctx.record("cluster.helm_hook_skipped", `The ${hook.event} Helm hook ${title} of ${set.name} was skipped.`);
  }
}

function attemptAt(ctx: ApplyContext, { wanted: { set, key } }: HelmHook): HelmHookAttempt {
  const present = set.release?.progress?.attempt;
  if (present?.key === key) return present;
  const attempt = { id: newId("h"), key, startedAt: ctx.services.clock.now().getTime(), step: "clearing" } as const;
  amendProgress(ctx, set, { attempt });
  return attempt;
}

async function runPhase(ctx: ApplyContext, set: ObjectSet, hooks: readonly HelmHook[]): Promise<boolean> {
  const ordinary = new Set(set.objects.map(({ key }) => key));
  for (const [index, hook] of hooks.entries()) {
    const { done = [] } = set.release?.progress ?? {};
    if (done.includes(hook.wanted.key) || ordinary.has(hook.wanted.key)) continue;
    if (await advance(ctx, hook, attemptAt(ctx, hook))) {
      amendProgress(ctx, set, { attempt: null, done: [...done, hook.wanted.key] });
      continue;
    }
    if (set.release?.progress?.attempt?.step === "failed") {
      await cleanUp(ctx, hook, "hook-failed");
      await cleanUpSucceeded(ctx, hooks.slice(0, index));
    }
    return false;
  }
  await cleanUpSucceeded(ctx, hooks);
  return true;
}

function hooksDue(set: ObjectSet, phase: "pre" | "post"): HelmHook[] {
  const progress = set.release?.progress;
  return progress?.phase === phase ? helmHooksOfPhase(set, progress, phase) : [];
}

/** Somebody else's namespace or CRD is a conflict that holds nothing back. */
function isThere(ctx: ApplyContext, { entry }: ApplyTask): boolean {
  const { state, tried } = ctx.ledger.find(entry) ?? entry;
  return state === "applied" || (state === "conflict" && tried === true);
}

/** True once the set's own objects may be applied or removed. */
export async function runPreHooks(ctx: ApplyContext, set: ObjectSet, tasks: readonly ApplyTask[]): Promise<boolean> {
  obeyRequest(ctx, set, [...hooksDue(set, "pre"), ...hooksDue(set, "post")]);
  if (!(await checkLeftovers(ctx, set))) return false;
  const hooks = hooksDue(set, "pre");
  if (hooks.length > 0) {
    // An object that is both a hook and an ordinary one is simply applied early.
    const keys = new Set(hooks.map(({ wanted }) => wanted.key));
    const first = stillToApply(tasks.filter((task) => keys.has(task.entry.key) || precedesHooks(task)));
    await applyObjects(ctx, first);
    if (!first.every((task) => isThere(ctx, task)) || !(await runPhase(ctx, set, hooks))) return false;
  }
  notePreHooksDone(ctx, set);
  return true;
}

export function runPostHooks(ctx: ApplyContext, set: ObjectSet): Promise<boolean> {
  return runPhase(ctx, set, hooksDue(set, "post"));
}
