import { type ChangeAction, inLanes, type JsonObject, mergePatch, objectTitle } from "@airfield/domain";
import { KubernetesError, type TenantApi } from "@airfield/k8s";
import type { ApplyTask } from "../apply/enter.ts";
import { holdsBack, isRevised } from "../apply/gate.ts";
import { validateAsNew } from "../apply/replace.ts";
import { surveyObjects } from "../apply/survey.ts";
import { bodyOf, refusalBy, type Trial, tryObject } from "../apply/trial.ts";
import type { ApplyContext } from "../context.ts";
import { valueAt } from "../fields.ts";
import { kindDefinedBy, kindOf } from "../kinds.ts";
import type { Wanted } from "../sets.ts";
import { inStages, noteRefusal } from "../tasks.ts";
import type { Findings } from "./findings.ts";
import { changedPaths, pathOf } from "./paths.ts";
import { cureFor, mayCure } from "./prerequisites.ts";

/** Its own namespace is not there yet, so only what would be wrong in any namespace can be found out. */
async function faultInAnyNamespace(api: TenantApi, wanted: Wanted): Promise<Trial | undefined> {
  const body = mergePatch(await bodyOf(api, wanted), { metadata: { namespace: "default" } }) as JsonObject;
  try {
    await validateAsNew(api, body, {});
  } catch (error) {
    if (!(error instanceof KubernetesError) || error.reason === "Unreachable") throw error;
    const invalid = error.status === 422 && error.causes.some(({ field }) => field !== "");
    if (invalid && !/already allocated/.test(error.message)) return refusalBy(error, wanted);
  }
  return undefined;
}

/** The applier's own trial, as it would go once the objects that are `written` before this one are there. */
async function foresee(
  ctx: ApplyContext,
  task: ApplyTask,
  absent: boolean,
  written: readonly Wanted[],
  homeless: Map<string, Trial>,
): Promise<Trial> {
  const { wanted, entry, set } = task;
  // The server pauses before each refusal for a missing namespace, so one stands for all of its kind there.
  const place = `${wanted.ref.apiVersion} ${wanted.ref.kind} ${wanted.ref.namespace}`;
  const trial = (!wanted.ambiguous && homeless.get(place)) || (await tryObject(ctx, wanted, entry, { absent }));
  if (trial.error) noteRefusal(ctx, entry, trial.error);
  const cure = cureFor(task, trial, written);
  if (cure === undefined) return trial;
  const api = await ctx.clients.of(set);
  if (cure.ref.kind === "Namespace") {
    homeless.set(place, trial);
    const fault = await faultInAnyNamespace(api, wanted);
    if (fault === undefined) return { action: "create" };
    if (cureFor(task, fault, written) === undefined) return fault;
  }
  const message = `It can be tried only once ${objectTitle(cure.ref)} is applied.`;
  const live = await api.read({ ...wanted.ref, namespace: wanted.ref.namespace ?? "default" });
  // One that is there cannot be read in a version that its CRD has yet to bring.
  const isThere = live !== undefined || (trial.error?.reason === "NoSuchKind" && entry.uid !== null);
  return { action: isThere ? "change" : "create", live, message };
}

async function fieldsOf(ctx: ApplyContext, { set, wanted }: ApplyTask, trial: Trial): Promise<string[]> {
  const { live, result, cleared = [] } = trial;
  if (live === undefined || trial.action === "unchanged") return [];
  if (result) return changedPaths(live, result);
  const body = await bodyOf(await ctx.clients.of(set), wanted, live);
  return [...changedPaths(live, body, { stated: true }), ...cleared.map((path) => path.reduce(pathOf, ""))].sort();
}

function actionOf(trial: Trial, fields: readonly string[]): ChangeAction | "unchanged" {
  if (trial.action === "refused") return trial.state === "pending" ? "create" : "refuse";
  return trial.action === "change" && trial.result && fields.length === 0 ? "unchanged" : trial.action;
}

/** Enters what would become of each of the set's objects. `first` are the Helm hooks that run before them. */
export async function previewWanted(
  ctx: ApplyContext,
  tasks: readonly ApplyTask[],
  first: readonly Wanted[],
  findings: Findings,
): Promise<void> {
  const written = [...first];
  const homeless = new Map<string, Trial>();
  let obstacle: string | undefined;
  for (const stage of inStages(tasks)) {
    const survey = await surveyObjects(ctx, findings.isLate ? [] : stage);
    const found = new Map<ApplyTask, { trial: Trial; fields: string[] }>();
    await inLanes(stage, async (task) => {
      if (findings.isLate) return findings.skip();
      const trial = await foresee(ctx, task, survey.get(task) === null, written, homeless);
      found.set(task, { trial, fields: await fieldsOf(ctx, task, trial) });
    });
    const tried = stage.flatMap((task) => {
      const { trial, fields } = found.get(task) ?? {};
      return trial && fields ? { task, trial, fields, action: actionOf(trial, fields) } : [];
    });
    const blocker = tried.find(
      ({ task, trial, action }) => action === "refuse" && isRevised(task) && holdsBack(task, trial, tasks),
    );
    obstacle ??= blocker && `It waits for ${objectTitle(blocker.task.entry)}, which is refused.`;
    findings.leaveAlone(tried.filter(({ action }) => action === "unchanged").length);
    for (const { task, trial, fields, action } of tried) {
      if (action === "unchanged") continue;
      const writes = action !== "refuse";
      if (writes && mayCure(task.wanted)) written.push(task.wanted);
      const message = (writes && isRevised(task) && obstacle) || trial.message;
      findings.add(action, await placed(ctx, task.wanted), { fields, message, replaceable: trial.replaceable });
    }
  }
}

/** With the namespace that it would really be in. */
export async function placed(ctx: ApplyContext, { set, ref }: Wanted): Promise<Wanted["ref"]> {
  const definition = (): Wanted | undefined => set.objects.find((each) => kindDefinedBy(each) === kindOf(ref));
  const served = await (await ctx.clients.of(set)).resourceOf(ref).catch(() => undefined);
  const namespaced = served?.namespaced ?? valueAt(definition()?.object ?? {}, ["spec", "scope"]) !== "Cluster";
  return { ...ref, namespace: namespaced ? (ref.namespace ?? "default") : undefined };
}
