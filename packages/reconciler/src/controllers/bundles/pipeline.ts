import { isFailure } from "@airfield/domain";
import { type ApplyTask, enterWanted } from "./apply/enter.ts";
import { identifyObjects } from "./apply/identity.ts";
import { repairObjects } from "./apply/stages.ts";
import type { ApplyContext } from "./context.ts";
import { enterHelmHooks, giveUpLeftovers } from "./helm-hooks/leftovers.ts";
import { helmHooksToRun } from "./helm-hooks/plan.ts";
import { isGroundwork, runPostHooks, runPreHooks } from "./helm-hooks/run.ts";
import { enterRelease, noteObjectsDone, notePostHooksDone } from "./release/record.ts";
import { announceDeletions } from "./removal/departures.ts";
import { enterLeaving, postponeRemoval, removeObjects } from "./removal/remove.ts";
import { applyOnce, stillToApply } from "./run-once/made.ts";
import type { ObjectSet } from "./sets.ts";
import { allEnded, type Task } from "./tasks.ts";

export interface SetWork {
  set: ObjectSet;
  wanted: ApplyTask[];
  leaving: Task[];
}

const afterHelmHooks = "It waits for a Helm hook.";

async function install(ctx: ApplyContext, { set, wanted, leaving }: SetWork): Promise<void> {
  if (!(await runPreHooks(ctx, set, wanted))) {
    await repairObjects(ctx, stillToApply(wanted), afterHelmHooks);
    return postponeRemoval(ctx, leaving);
  }
  if (!(await applyOnce(ctx, wanted))) return postponeRemoval(ctx, leaving);
  noteObjectsDone(ctx, set);
  const removed = await removeObjects(ctx, leaving);
  const stuck = leaving.some(({ entry }) => isFailure(ctx.ledger.find(entry)?.state ?? "applied"));
  if ((removed || stuck) && (await runPostHooks(ctx, set))) notePostHooksDone(ctx, set);
}

async function uninstall(ctx: ApplyContext, { set, leaving }: SetWork): Promise<void> {
  if (!(await runPreHooks(ctx, set, []))) return postponeRemoval(ctx, leaving, afterHelmHooks);
  if (helmHooksToRun(set).length > 0) {
    const others = leaving.filter((task) => !isGroundwork(task));
    postponeRemoval(ctx, leaving.filter(isGroundwork), "It is removed once the post-delete Helm hooks have run.");
    await removeObjects(ctx, others);
    if (others.some(({ entry }) => ctx.ledger.find(entry) !== undefined)) return;
    noteObjectsDone(ctx, set);
  }
  if (!(await runPostHooks(ctx, set))) return;
  giveUpLeftovers(ctx, set);
  const rest = enterLeaving(ctx, set);
  if (await removeObjects(ctx, rest)) notePostHooksDone(ctx, set);
}

/** One set in one cluster. Each step says whether it is done, and what is not is taken up by a later reconcile. */
async function convergeSet(ctx: ApplyContext, work: SetWork): Promise<void> {
  await announceDeletions(ctx, work.set);
  await (work.set.bundle?.attached === false ? uninstall : install)(ctx, work);
}

export function enterSet(ctx: ApplyContext, set: ObjectSet): SetWork {
  enterRelease(ctx, set);
  enterHelmHooks(ctx, set);
  return { set, wanted: enterWanted(ctx, set), leaving: enterLeaving(ctx, set) };
}

/** The sets go side by side, so that none waits for another's trouble. */
export async function converge(ctx: ApplyContext): Promise<void> {
  const sets = ctx.sets.filter(({ held }) => held === undefined);
  await identifyObjects(ctx, sets);
  const work = sets.map((set) => enterSet(ctx, set));
  // Before anything is made, so that no crash can leave an object that Airfield does not know of.
  await ctx.saveAndCheck();
  await allEnded(work.map((each) => convergeSet(ctx, each)));
}
