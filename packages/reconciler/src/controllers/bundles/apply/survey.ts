import { type JsonObject, objectKey } from "@airfield/domain";
import { KubernetesError, refOf } from "@airfield/k8s";
import type { ApplyContext } from "../context.ts";
import { appliedEntry, metadataOf } from "../ownership.ts";
import { allEnded } from "../tasks.ts";
import type { ApplyTask } from "./enter.ts";

/** Each object's stamp, or null if it is not there. One that it lacks has to be read. */
export type Survey = Map<ApplyTask, string | null>;

const worthAList = 4;

/** The same for as long as nobody touches what Airfield wrote. Where there is a generation, a new status leaves it be. */
export function stampOf(ctx: ApplyContext, live: JsonObject): string {
  const { uid, generation, resourceVersion, deletionTimestamp } = metadataOf(live);
  return ctx.digest([uid, generation ?? resourceVersion, deletionTimestamp, appliedEntry(live)]);
}

async function surveyKind(ctx: ApplyContext, tasks: readonly ApplyTask[], survey: Survey): Promise<void> {
  const [first] = tasks;
  // One CRD can have a megabyte.
  if (first === undefined || (tasks.length < worthAList && first.entry.kind !== "CustomResourceDefinition")) return;
  const { apiVersion, kind } = first.wanted.ref;
  const [namespace, ...others] = new Set(tasks.map(({ wanted }) => wanted.ref.namespace ?? "default"));
  const api = await ctx.clients.of(first.set);
  // One page only, since the tenant may have far more of the kind than the set has.
  const scope = { apiVersion, kind, namespace: others.length > 0 ? undefined : namespace };
  const { items, complete } = await ctx.inTurn(() => api.listMetadata(scope, 4 * tasks.length + 250));
  const found = new Map(items.map((item) => [objectKey(refOf(item)), item]));
  for (const task of tasks) {
    const live = found.get(task.wanted.key);
    if (live !== undefined || complete) survey.set(task, live ? stampOf(ctx, live) : null);
  }
}

/** One list of metadata for each kind, in place of a read for each object. */
export async function surveyObjects(ctx: ApplyContext, tasks: readonly ApplyTask[]): Promise<Survey> {
  const survey: Survey = new Map();
  const kinds = Map.groupBy(tasks, ({ wanted: { ref } }) => `${ref.apiVersion} ${ref.kind}`);
  const surveys = [...kinds.values()].map((ofKind) =>
    surveyKind(ctx, ofKind, survey).catch((error: unknown) => {
      // The reads will say what is wrong, for each object.
      if (!(error instanceof KubernetesError)) throw error;
    }),
  );
  await allEnded(surveys);
  return survey;
}
