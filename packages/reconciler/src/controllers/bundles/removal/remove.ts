import { awaitsRender } from "../charts/awaited.ts";
import type { ApplyContext } from "../context.ts";
import type { ObjectSet } from "../sets.ts";
import type { Task } from "../tasks.ts";
import { Judge } from "./judge.ts";
import { longestWaitMs, Removal } from "./removal.ts";

const pending = { state: "pending", message: "" } as const;
const keptForNow = "It is removed once every object of this revision has applied.";

/** Marks in the ledger what the set no longer has. */
export function enterLeaving(ctx: ApplyContext, set: ObjectSet): Task[] {
  const keys = new Set(set.objects.map(({ key }) => key));
  const digest = ctx.digest([set.bundle?.revision]);
  const unwanted = ctx.ledger
    .all()
    .filter((entry) => entry.set === set.name && !keys.has(entry.key) && !entry.helmHook);
  return unwanted.map((entry) => {
    const marked = entry.leaving && entry.digest === digest;
    return { set, entry: marked ? entry : ctx.ledger.amend(entry, { ...pending, digest, leaving: true }) };
  });
}

/** What leaves a set may be what a refused object was meant to replace. */
export function postponeRemoval(ctx: ApplyContext, leaving: readonly Task[], message = keptForNow): void {
  for (const { entry } of leaving) ctx.ledger.amend(entry, { ...pending, message });
}

/** Removes objects of one set. True once each is seen gone, or is kept. */
export async function removeObjects(ctx: ApplyContext, leaving: readonly Task[]): Promise<boolean> {
  const set = leaving[0]?.set;
  if (set === undefined) return true;
  // That chart may turn out to want these very objects.
  if (ctx.sets.some(awaitsRender)) return false;
  const entries = leaving.map(({ entry }) => entry);
  await new Removal(ctx, set, new Judge(ctx, set, await ctx.clients.of(set), entries)).run(entries);
  const done = !ctx.ledger.all().some((entry) => entry.set === set.name && entry.leaving);
  if (!done) ctx.recheckIn(longestWaitMs);
  return done;
}
