import type { InventoryEntry } from "@airfield/db";
import { KubernetesError } from "@airfield/k8s";
import type { ApplyContext } from "./context.ts";
import { failureOf, hangs } from "./failure.ts";
import { isCustom } from "./kinds.ts";
import type { ObjectSet, Wanted } from "./sets.ts";

export interface Task {
  set: ObjectSet;
  entry: InventoryEntry;
  /** Undefined for an object that is to be removed. */
  wanted?: Wanted | undefined;
}

export type Outcome = Partial<InventoryEntry>;

const writesAtOnce = 8;
/** A cluster gives its slot back after this long in one stage, and goes on in a later reconcile. */
const stageBudgetMs = 15_000;

const stageOrder = ["definitions", "configuration", "bindings", "workloads", "custom resources", "guards"] as const;

function stageOf({ entry, wanted }: Task): (typeof stageOrder)[number] {
  const { kind } = entry;
  // Their operator's webhook may have to answer for them.
  if (isCustom(entry)) return "custom resources";
  if (/^(Namespace|CustomResourceDefinition)$/.test(kind)) return "definitions";
  // Kubernetes deletes a token whose account is not there.
  const isToken = kind === "Secret" && wanted?.object.type === "kubernetes.io/service-account-token";
  if (isToken || /^(Cluster)?RoleBinding$/.test(kind)) return "bindings";
  if (/^(ServiceAccount|(Cluster)?Role|ConfigMap|Secret|\w+Class|LimitRange|ResourceQuota)$/.test(kind))
    return "configuration";
  // These would stand in the way of their own pods.
  return /^(APIService$|(Mutating|Validating)(WebhookConfiguration|AdmissionPolicy))/.test(kind)
    ? "guards"
    : "workloads";
}

/** In the order in which they are made. */
export function inStages<T extends Task>(tasks: readonly T[]): T[][] {
  const stages = Map.groupBy(tasks, stageOf);
  return stageOrder.map((stage) => stages.get(stage) ?? []);
}

/** Like `Promise.all`, but no write is still on its way when the caller lets go of the lease. */
export async function allEnded(running: readonly Promise<unknown>[]): Promise<void> {
  await Promise.allSettled(running);
  await Promise.all(running);
}

function rankOf({ entry }: Task): number {
  // Shuffled, so that what one reconcile missed the next reaches.
  if (entry.state !== "pending") return 2 + Math.random();
  // A pod is told only of the Services that are there when it starts.
  return Number(/^(Pod|Deployment|(Daemon|Replica|Stateful)Set|Job)$/.test(entry.kind));
}

function byUrgency<T extends Task>(tasks: readonly T[]): T[] {
  const ranked = tasks.map((task) => ({ task, rank: rankOf(task) }));
  return ranked.sort((left, right) => left.rank - right.rank).map(({ task }) => task);
}

type Step<T> = (task: T) => Promise<Outcome | "gone">;

/** What follows from a refusal for the rest of the reconcile. */
export function noteRefusal(ctx: ApplyContext, entry: InventoryEntry, error: KubernetesError): void {
  if (hangs(error)) ctx.noteStall(entry);
  ctx.failed = true;
}

async function perform<T extends Task>(ctx: ApplyContext, task: T, step: Step<T>): Promise<void> {
  const { set, entry, wanted } = task;
  const outcome = await step(task).catch((error: unknown): Outcome => {
    if (!(error instanceof KubernetesError) || error.reason === "Unreachable") throw error;
    noteRefusal(ctx, entry, error);
    return failureOf(error, set.bundle && (wanted?.object ?? { kind: entry.kind }));
  });
  if (outcome === "gone") ctx.ledger.drop(entry);
  else ctx.ledger.amend(entry, outcome);
  ctx.progressed ||= entry.state === "pending" && ctx.ledger.find(entry)?.state !== "pending";
}

/** Takes `step` for several objects at once, and enters each outcome, or the server's refusal, in the ledger. */
export async function runTasks<T extends Task>(ctx: ApplyContext, tasks: readonly T[], step: Step<T>): Promise<void> {
  const queue = byUrgency(tasks);
  const { clock } = ctx.services;
  const deadline = clock.now().getTime() + stageBudgetMs;
  async function drain(): Promise<void> {
    while (queue.length > 0 && clock.now().getTime() < deadline) {
      const task = queue.shift() as T;
      await ctx
        .inTurn(() => perform(ctx, task, step))
        .catch((error: unknown) => {
          queue.length = 0;
          throw error;
        });
    }
  }
  await allEnded(Array.from({ length: writesAtOnce }, drain));
  ctx.cutShort ||= queue.length > 0;
}
