import type { InventoryEntry } from "@airfield/db";
import { KubernetesError } from "@airfield/k8s";
import type { ApplyContext } from "./context.ts";
import { failureOf, hangs } from "./failure.ts";
import type { ObjectSet, Wanted } from "./sets.ts";

export interface Task {
  set: ObjectSet;
  entry: InventoryEntry;
  /** Undefined for an object that is to be removed. */
  wanted?: Wanted | undefined;
}

export type Outcome = Partial<InventoryEntry>;

const stageKinds = [
  /^(Namespace|CustomResourceDefinition)$/,
  /^(ServiceAccount|(Cluster)?Role|ConfigMap|Secret|(Priority|Storage|Runtime)Class|LimitRange|ResourceQuota)$/,
  /^(Cluster)?RoleBinding$/,
  // Last come those that would stand in the way of their own pods.
  /^(?!APIService$|(Mutating|Validating)(WebhookConfiguration|AdmissionPolicy))/,
  /./,
];
const writesAtOnce = 8;
/** A cluster gives its slot back after this long in one stage, and goes on in a later reconcile. */
const stageBudgetMs = 15_000;

/** In the order in which they are made. */
export function inStages<T extends Task>(tasks: readonly T[]): T[][] {
  const stages = Map.groupBy(tasks, ({ entry }) => stageKinds.findIndex((kinds) => kinds.test(entry.kind)));
  return stageKinds.map((_, index) => stages.get(index) ?? []);
}

/** Like `Promise.all`, but no write is still on its way when the caller lets go of the lease. */
export async function allEnded(running: readonly Promise<unknown>[]): Promise<void> {
  await Promise.allSettled(running);
  await Promise.all(running);
}

// What has no result yet comes first. The rest is shuffled, so that what one reconcile missed the next reaches.
function byUrgency<T extends Task>(tasks: readonly T[]): T[] {
  const ranked = tasks.map((task) => ({ task, rank: task.entry.state === "pending" ? 0 : Math.random() + 0.5 }));
  return ranked.sort((left, right) => left.rank - right.rank).map(({ task }) => task);
}

type Step<T> = (task: T) => Promise<Outcome | "gone">;

async function perform<T extends Task>(ctx: ApplyContext, task: T, step: Step<T>): Promise<void> {
  const { set, entry, wanted } = task;
  try {
    const outcome = await step(task);
    if (outcome === "gone") ctx.ledger.drop(entry);
    else ctx.ledger.amend(entry, outcome);
  } catch (error) {
    if (!(error instanceof KubernetesError) || error.reason === "Unreachable") throw error;
    if (hangs(error)) ctx.noteStall(entry);
    ctx.failed = true;
    ctx.ledger.amend(entry, failureOf(error, set.bundle && (wanted?.object ?? { kind: entry.kind })));
  }
  ctx.progressed ||= entry.state === "pending" && ctx.ledger.find(entry)?.state !== "pending";
}

/** Takes `step` for several objects at once, and enters each outcome, or the server's refusal, in the ledger. */
export async function runTasks<T extends Task>(ctx: ApplyContext, tasks: readonly T[], step: Step<T>): Promise<void> {
  const queue = byUrgency(tasks);
  const { clock } = ctx.services;
  const deadline = clock.now().getTime() + stageBudgetMs;
  async function drain(): Promise<void> {
    for (let task = queue.shift(); task !== undefined && clock.now().getTime() < deadline; task = queue.shift()) {
      await perform(ctx, task, step).catch((error: unknown) => {
        queue.length = 0;
        throw error;
      });
    }
  }
  await allEnded(Array.from({ length: writesAtOnce }, drain));
}
