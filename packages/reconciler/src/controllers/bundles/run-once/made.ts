// A Job, or a Pod that runs to completion, is made once for each revision, and is then left to itself.
import { isFailure, type JsonObject } from "@airfield/domain";
import { renderRecordOf } from "../../../changes/renders.ts";
import type { ApplyTask } from "../apply/enter.ts";
import { applyObjects } from "../apply/stages.ts";
import { endingOf, failedForGood, goneForGood, runsOnce } from "../completion.ts";
import type { ApplyContext } from "../context.ts";
import { readOwn } from "../read-own.ts";
import { amendProgress, amendRelease } from "../release/record.ts";
import { type ObjectSet, setOf, type Wanted } from "../sets.ts";
import { textAt } from "../status.ts";
import { type Outcome, runTasks } from "../tasks.ts";
import { restoreTimeToLive, withLongLife } from "./time-to-live.ts";

/** Whether it has been made for the newest content, and so is not applied again. */
export function isMade(wanted: Wanted): boolean {
  const { bundle, release } = wanted.set;
  if (bundle === undefined || release === undefined || !runsOnce(wanted)) return false;
  const { installedRevision, progress } = release;
  if (installedRevision === bundle.contentRevision)
    return !renderRecordOf(release).stored?.unmade?.includes(wanted.key);
  return progress?.revision === bundle.contentRevision && progress.made.includes(wanted.key);
}

/** For a chart's next render. Of the same content too, it may name a Job anew, as by `.Release.Revision`. */
export function unmadeAfter(set: ObjectSet, render: readonly JsonObject[]): string[] {
  const { bundle, release, objects } = set;
  if (release?.installedRevision !== bundle?.contentRevision || !renderRecordOf(release).stored) return [];
  const made = new Set(objects.filter(isMade).map(({ key }) => key));
  return setOf(set, render).objects.flatMap((wanted) => (runsOnce(wanted) && !made.has(wanted.key) ? wanted.key : []));
}

function noteMade(ctx: ApplyContext, set: ObjectSet, keys: readonly string[]): void {
  amendProgress(ctx, set, { made: [...(set.release?.progress?.made ?? []), ...keys] });
  const record = renderRecordOf(set.release);
  if (!record.stored?.unmade?.length) return;
  record.stored.unmade = record.stored.unmade.filter((key) => !keys.includes(key));
  amendRelease(ctx, set, { renderInputs: JSON.stringify(record) });
}

async function lookAfter(ctx: ApplyContext, { set, entry }: ApplyTask): Promise<Outcome> {
  const live = await readOwn(ctx, set, entry);
  if (live === undefined)
    return { state: "applied", message: entry.message === failedForGood ? failedForGood : goneForGood };
  const message = endingOf(live)?.succeeded === false ? failedForGood : "";
  const outcome = { state: "applied", message, uid: textAt(live, "metadata.uid") } as const;
  // A failure lasts until the write has passed, or each retry would announce it again.
  if (!isFailure(entry.state)) ctx.ledger.amend(entry, outcome);
  await restoreTimeToLive(ctx, set, live);
  return outcome;
}

/** Those that are to be applied. One that runs once waits for its stage, even if the revision leaves it as it was. */
export function stillToApply(tasks: readonly ApplyTask[]): ApplyTask[] {
  return tasks.flatMap((task) => {
    if (!runsOnce(task.wanted)) return task;
    return isMade(task.wanted)
      ? []
      : { ...task, wanted: withLongLife(task.wanted), entry: { ...task.entry, written: null, fingerprint: null } };
  });
}

/** Applies a set's objects, but for those that run once and have been made. True once all have applied. */
export async function applyOnce(ctx: ApplyContext, tasks: readonly ApplyTask[]): Promise<boolean> {
  const current = (task: ApplyTask): ApplyTask => ({ ...task, entry: ctx.ledger.find(task.entry) ?? task.entry });
  const isApplied = (task: ApplyTask): boolean => current(task).entry.state === "applied";
  const due = stillToApply(tasks.map(current));
  await applyObjects(ctx, due);
  const made = due.filter((task) => runsOnce(task.wanted) && isApplied(task));
  const keys = made.map(({ wanted }) => wanted.key);
  if (made[0] !== undefined) noteMade(ctx, made[0].set, keys);
  await runTasks(ctx, tasks.filter(({ wanted }) => isMade(wanted)).map(current), (task) => lookAfter(ctx, task));
  return tasks.every(isApplied);
}
