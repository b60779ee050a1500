import { type ApplyTask, enterWanted } from "./apply/enter.ts";
import { identifyObjects } from "./apply/identity.ts";
import { applyObjects } from "./apply/stages.ts";
import type { ApplyContext } from "./context.ts";
import { announceDeletions } from "./removal/departures.ts";
import { enterLeaving, postponeRemoval, removeObjects } from "./removal/remove.ts";
import type { ObjectSet } from "./sets.ts";
import { allEnded, type Task } from "./tasks.ts";

interface SetWork {
  set: ObjectSet;
  wanted: ApplyTask[];
  leaving: Task[];
}

/** One set in one cluster. Each step says whether it is done, and what is not is taken up by a later reconcile. */
async function convergeSet(ctx: ApplyContext, { set, wanted, leaving }: SetWork): Promise<void> {
  await announceDeletions(ctx, set);
  if (!(await applyObjects(ctx, wanted))) return postponeRemoval(ctx, leaving);
  await removeObjects(ctx, leaving);
}

/** The sets go side by side, so that none waits for another's trouble. */
export async function converge(ctx: ApplyContext): Promise<void> {
  const sets = ctx.sets.filter(({ held }) => held === undefined);
  await identifyObjects(ctx, sets);
  const work = sets.map((set) => ({ set, wanted: enterWanted(ctx, set), leaving: enterLeaving(ctx, set) }));
  // Before anything is made, so that no crash can leave an object that Airfield does not know of.
  await ctx.saveAndCheck();
  await allEnded(work.map((each) => convergeSet(ctx, each)));
}
