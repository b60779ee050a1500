import type { JsonObject } from "@airfield/domain";
import { refOf, type TenantApi } from "@airfield/k8s";
import type { ApplyContext } from "../context.ts";
import { reassigned } from "../fields.ts";
import { metadataOf } from "../ownership.ts";
import { deleteRecorded } from "../removal/departures.ts";
import type { Outcome } from "../tasks.ts";
import type { ApplyTask } from "./enter.ts";
import { stampOf } from "./survey.ts";
import { bodyOf, fingerprintOf, isBorrowed, type Trial } from "./trial.ts";

function applied(ctx: ApplyContext, { wanted, content }: ApplyTask, live: JsonObject): Outcome {
  return {
    state: "applied",
    message: "",
    tried: false,
    replaceable: false,
    namespace: refOf(live).namespace ?? null,
    uid: String(metadataOf(live).uid),
    written: content,
    fingerprint: fingerprintOf(ctx, wanted, live),
    stamp: stampOf(ctx, live),
  };
}

async function send(
  ctx: ApplyContext,
  api: TenantApi,
  task: ApplyTask,
  body: JsonObject,
  force: boolean,
): Promise<Outcome> {
  const written = await api.apply(body, { force });
  ctx.writtenAt.set(task.wanted.key, ctx.services.clock.now().getTime());
  return applied(ctx, task, written);
}

async function create(ctx: ApplyContext, api: TenantApi, task: ApplyTask): Promise<Outcome> {
  const { wanted, entry } = task;
  // Kubernetes may make its own at this very moment, and either may be first.
  const force = isBorrowed(wanted, undefined);
  // No object has this version, so one that the tenant made since it was read is refused rather than taken over.
  const body = await bodyOf(api, wanted, undefined, force ? {} : { resourceVersion: "1" });
  await ctx.beforeWrite(wanted.ref);
  const message = entry.state === "applied" ? "Made again after it was deleted." : "";
  return { ...(await send(ctx, api, task, body, force)), message };
}

async function change(
  ctx: ApplyContext,
  api: TenantApi,
  task: ApplyTask,
  live: JsonObject,
  trial: Trial,
): Promise<Outcome> {
  const { wanted, entry } = task;
  const { cleared = [], released = [], force = false } = trial;
  const { uid = null, resourceVersion = null } = metadataOf(live);
  await ctx.beforeWrite(wanted.ref);
  if (cleared.length + released.length > 0) {
    // This changes no value, so a crash before the apply does no harm.
    const metadata = { resourceVersion, managedFields: reassigned(live, { cleared, released }) };
    await api.patch(refOf(live), "merge", { metadata });
  }
  const outcome = await send(ctx, api, task, await bodyOf(api, wanted, live, { uid }), force);
  // A write that gives back what was read has repaired nothing: a controller added something beside our fields.
  const repaired = entry.state === "applied" && outcome.fingerprint !== fingerprintOf(ctx, wanted, live);
  return repaired ? { ...outcome, message: "Repaired after it was changed in the cluster." } : outcome;
}

async function replace(ctx: ApplyContext, api: TenantApi, task: ApplyTask, live: JsonObject): Promise<Outcome> {
  const ref = refOf(live);
  await deleteRecorded(ctx, task.set, task.entry, live);
  if ((await api.read(ref)) === undefined) return { ...(await create(ctx, api, task)), message: "Replaced." };
  ctx.recheckIn(500);
  return { state: "pending", message: "It is being deleted. Airfield makes it again once it is gone." };
}

/** Makes the write that a trial found to be needed, if any, and says how the object then stands. */
export async function carryOut(ctx: ApplyContext, task: ApplyTask, trial: Trial): Promise<Outcome> {
  const api = await ctx.clients.of(task.set);
  const { action, live } = trial;
  if (live === undefined) return create(ctx, api, task);
  // With its uid in the entry, it would count as Airfield's.
  if (trial.others)
    return { ...applied(ctx, task, live), uid: null, message: "It was there already, and is used as it is." };
  if (action === "unchanged") return task.entry.state === "applied" ? {} : applied(ctx, task, live);
  return action === "replace" ? replace(ctx, api, task, live) : change(ctx, api, task, live, trial);
}
