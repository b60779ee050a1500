import { groupOf, isRecord } from "@airfield/domain";
import type { ApplyContext } from "../context.ts";
import { inStages, runTasks, type Task } from "../tasks.ts";
import type { ApplyTask } from "./enter.ts";
import { keep } from "./keep.ts";

const establishMs = 5000;

/** A kind is served a moment after its CRD is stored. */
async function awaitNewKinds(ctx: ApplyContext, written: readonly Task[], later: readonly Task[]): Promise<void> {
  const defined = written.flatMap(({ entry, wanted }) => {
    const now = ctx.ledger.find(entry);
    const spec = wanted?.object.spec;
    const fresh = now !== entry && now?.state === "applied";
    return fresh && isRecord(spec) && isRecord(spec.names) ? [`${spec.names.kind}.${spec.group}`] : [];
  });
  const users = later.filter(({ entry }) => defined.includes(`${entry.kind}.${groupOf(entry.apiVersion)}`));
  const { clock } = ctx.services;
  const deadline = clock.now().getTime() + establishMs;
  for (const { set, entry } of users) {
    const api = await ctx.clients.of(set);
    while (!(await api.resourceOf(entry).catch(() => undefined)) && clock.now().getTime() < deadline) {
      await clock.sleep(100);
      api.forgetKinds();
    }
  }
}

/** Applies objects of one set, stage by stage. True once every one of them has applied. */
export async function applyObjects(ctx: ApplyContext, tasks: readonly ApplyTask[]): Promise<boolean> {
  const [definitions = [], ...stages] = inStages(tasks);
  const run = (stage: ApplyTask[]): Promise<void> =>
    runTasks(ctx, stage, ({ wanted, entry }) => keep(ctx, wanted, entry));
  await run(definitions);
  await awaitNewKinds(ctx, definitions, stages.flat());
  for (const stage of stages) await run(stage);
  return tasks.every(({ entry }) => ctx.ledger.find(entry)?.state === "applied");
}
