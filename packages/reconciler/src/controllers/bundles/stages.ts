import type { InventoryEntry } from "@airfield/db";
import { groupOf, isRecord } from "@airfield/domain";
import { KubernetesError } from "@airfield/k8s";
import type { ApplyContext } from "./context.ts";
import { failureOf, hangs } from "./failure.ts";
import { keep } from "./keep.ts";
import { prune } from "./prune.ts";
import type { ObjectSet, Wanted } from "./sets.ts";

export interface Task {
  set: ObjectSet;
  entry: InventoryEntry;
  /** Undefined for an object that is to be removed. */
  wanted?: Wanted | undefined;
}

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
const establishMs = 5000;

/** In the order in which they are made. They are removed in the reverse one. */
export function inStages(tasks: readonly Task[]): Task[][] {
  const stages = Map.groupBy(tasks, ({ entry }) => stageKinds.findIndex((kinds) => kinds.test(entry.kind)));
  return stageKinds.map((_, index) => stages.get(index) ?? []);
}

// Built-in sets first, then what has no result yet. The rest is shuffled, so that what one reconcile missed the next reaches.
function byUrgency(tasks: readonly Task[]): Task[] {
  const ranked = tasks.map((task) => ({
    task,
    rank: (task.set.bundle ? 2 : 0) + (task.entry.state === "pending" ? 0 : Math.random() + 0.5),
  }));
  return ranked.sort((left, right) => left.rank - right.rank).map(({ task }) => task);
}

async function perform(ctx: ApplyContext, { set, entry, wanted }: Task): Promise<void> {
  try {
    const outcome = await (wanted ? keep(ctx, wanted, entry) : prune(ctx, set, entry));
    if (outcome === "gone") ctx.ledger.drop(entry);
    else ctx.ledger.amend(entry, outcome);
  } catch (error) {
    if (!(error instanceof KubernetesError) || error.reason === "Unreachable") throw error;
    if (hangs(error)) ctx.noteStall(entry);
    ctx.failed = true;
    ctx.ledger.amend(entry, failureOf(error, set.bundle && (wanted?.object ?? { kind: entry.kind })));
  }
  ctx.progressed ||= entry.state === "pending";
}

export async function runStage(ctx: ApplyContext, tasks: readonly Task[]): Promise<void> {
  const queue = byUrgency(tasks);
  const { clock } = ctx.services;
  const deadline = clock.now().getTime() + stageBudgetMs;
  async function drain(): Promise<void> {
    for (let task = queue.shift(); task !== undefined && clock.now().getTime() < deadline; task = queue.shift()) {
      await perform(ctx, task).catch((error: unknown) => {
        queue.length = 0;
        throw error;
      });
    }
  }
  const running = Array.from({ length: writesAtOnce }, drain);
  // No write may still be on its way when the caller lets go of the lease.
  await Promise.allSettled(running);
  await Promise.all(running);
}

/** A kind is served a moment after its CRD is stored. */
export async function awaitNewKinds(
  ctx: ApplyContext,
  written: readonly Task[],
  later: readonly Task[],
): Promise<void> {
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
