import { isFailure, objectTitle } from "@airfield/domain";
import type { ApplyContext } from "../context.ts";
import { inStages } from "../tasks.ts";
import { attemptEach } from "./attempt.ts";
import type { ApplyTask } from "./enter.ts";
import { isRevised } from "./gate.ts";
import { type Survey, surveyObjects } from "./survey.ts";
import { type Trial, tryObject } from "./trial.ts";
import { carryOut } from "./write.ts";

/** Airfield's own sets have no stages to wait for: what is of use without the rest must not be held back. */
function isGated(task: ApplyTask): boolean {
  return task.set.bundle !== undefined && isRevised(task);
}

/** Writes what differs, with no wait for the others. */
function writeEach(
  ctx: ApplyContext,
  all: readonly ApplyTask[],
  tasks: readonly ApplyTask[],
  survey: Survey,
  passed = new Map<ApplyTask, Trial>(),
): Promise<void> {
  return attemptEach(ctx, all, tasks, async (task, again) => {
    const { wanted, entry, content } = task;
    const stamp = again ? undefined : survey.get(task);
    if (stamp && stamp === entry.stamp && content === entry.written && !isFailure(entry.state)) {
      return entry.state === "applied" ? {} : { state: "applied", message: "" };
    }
    const earlier = again ? undefined : passed.get(task);
    const trial = earlier ?? (await tryObject(ctx, wanted, entry, { absent: stamp === null, dryRun: false }));
    return trial.action === "refused" ? trial : carryOut(ctx, task, trial);
  });
}

/** What a stage's unwritten objects, and the later stages, wait for. Empty when it is only the next reconcile. */
function obstacleAmong(ctx: ApplyContext, tasks: readonly ApplyTask[]): string {
  const failed = tasks
    .map(({ entry }) => ctx.ledger.find(entry) ?? entry)
    .find(({ state, tried }) => isFailure(state) && !tried);
  return failed ? `It waits for ${objectTitle(failed)}, which could not be applied.` : "";
}

function holdBack(ctx: ApplyContext, tasks: readonly ApplyTask[], message: string): void {
  for (const { entry } of tasks) if (ctx.ledger.find(entry)?.state === "pending") ctx.ledger.amend(entry, { message });
}

/** Tries all that the revision changes in one stage, and writes it if all pass. Gives the obstacle, if it is not done. */
async function advance(
  ctx: ApplyContext,
  all: readonly ApplyTask[],
  revised: readonly ApplyTask[],
  survey: Survey,
): Promise<string | undefined> {
  const passed = new Map<ApplyTask, Trial>();
  const untried = revised.filter(({ entry }) => !entry.tried);
  await attemptEach(ctx, all, untried, async (task, again) => {
    const trial = await tryObject(ctx, task.wanted, task.entry, { absent: !again && survey.get(task) === null });
    if (trial.action === "refused") return trial;
    passed.set(task, trial);
    return {};
  });
  const isThrough = ({ entry }: ApplyTask): boolean => {
    const now = ctx.ledger.find(entry);
    return now?.state === "applied" || now?.tried === true;
  };
  const open = revised.every((task) => passed.has(task) || isThrough(task));
  if (open) {
    const ready = revised.filter((task) => passed.has(task) || task.entry.tried);
    await writeEach(ctx, all, ready, survey, passed);
  }
  // A pass is remembered, so that a stage too long for one reconcile still comes to an end.
  for (const { entry } of passed.keys()) {
    if (open && ctx.ledger.find(entry)?.state !== "pending") continue;
    ctx.ledger.amend(entry, { state: "pending", tried: true, replaceable: false });
    ctx.progressed = true;
  }
  const unwritten = revised.filter(({ entry }) => ctx.ledger.find(entry)?.state === "pending");
  if (unwritten.length === 0 && revised.every(isThrough)) return undefined;
  const obstacle = obstacleAmong(ctx, revised);
  if (obstacle !== "" || !open)
    holdBack(
      ctx,
      unwritten.filter(({ entry }) => ctx.ledger.find(entry)?.tried),
      obstacle,
    );
  return obstacle;
}

async function runStages(ctx: ApplyContext, tasks: readonly ApplyTask[], waitingFor?: string): Promise<void> {
  let obstacle = waitingFor;
  for (const stage of inStages(tasks)) {
    const [revised, steady] = [stage.filter(isGated), stage.filter((task) => !isGated(task))];
    const survey = await surveyObjects(ctx, obstacle === undefined ? stage : steady);
    await writeEach(ctx, tasks, steady, survey);
    if (obstacle === undefined) obstacle = await advance(ctx, tasks, revised, survey);
    else holdBack(ctx, revised, obstacle);
  }
}

/** Applies objects of one set, stage by stage. True once every one of them has applied. */
export async function applyObjects(ctx: ApplyContext, tasks: readonly ApplyTask[]): Promise<boolean> {
  await runStages(ctx, tasks);
  return tasks.every(({ entry }) => ctx.ledger.find(entry)?.state === "applied");
}

/** Keeps up what the revision leaves as it was. The other objects stay pending, with `waitingFor` as their message. */
export function repairObjects(ctx: ApplyContext, tasks: readonly ApplyTask[], waitingFor: string): Promise<void> {
  return runStages(ctx, tasks, waitingFor);
}
