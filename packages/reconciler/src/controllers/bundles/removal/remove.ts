import type { ApplyContext } from "../context.ts";
import type { ObjectSet } from "../sets.ts";
import { inStages, runTasks, type Task } from "../tasks.ts";
import { prune } from "./prune.ts";

const pending = { state: "pending", message: "" } as const;
const keptForNow = { ...pending, message: "It is removed once every object of this revision has applied." };

/** Marks in the ledger what the set no longer has. */
export function enterLeaving(ctx: ApplyContext, set: ObjectSet): Task[] {
  const keys = new Set(set.objects.map(({ key }) => key));
  const digest = ctx.digest([set.bundle?.revision]);
  const unwanted = ctx.ledger.all().filter((entry) => entry.set === set.name && !keys.has(entry.key));
  return unwanted.map((entry) => ({
    set,
    entry: entry.digest === digest ? entry : ctx.ledger.amend(entry, { ...pending, digest, leaving: true }),
  }));
}

/** What leaves a set may be what a refused object was meant to replace. */
export function postponeRemoval(ctx: ApplyContext, leaving: readonly Task[]): void {
  for (const { entry } of leaving) ctx.ledger.amend(entry, keptForNow);
}

/** Removes objects of one set, in the reverse of the order in which they are made. True once all have left. */
export async function removeObjects(ctx: ApplyContext, leaving: readonly Task[]): Promise<boolean> {
  for (const stage of inStages(leaving).reverse()) {
    await runTasks(ctx, stage, ({ set, entry }) => prune(ctx, set, entry));
  }
  return leaving.every(({ entry }) => ctx.ledger.find(entry) === undefined);
}
