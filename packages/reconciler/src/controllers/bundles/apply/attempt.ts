import { objectKey } from "@airfield/domain";
import { KubernetesError } from "@airfield/k8s";
import type { ApplyContext } from "../context.ts";
import { isCustom, kindDefinedBy, kindOf } from "../kinds.ts";
import type { Wanted } from "../sets.ts";
import { noteRefusal, type Outcome, runTasks } from "../tasks.ts";
import type { ApplyTask } from "./enter.ts";
import { holdsBack, lacksPrerequisite } from "./gate.ts";
import { refusalBy, type Trial } from "./trial.ts";

/** Gives an outcome, or a refusal. `again` says that what was read earlier may no longer hold. */
type Attempt = (task: ApplyTask, again: boolean) => Promise<Outcome | Trial>;

/** How long the server's caches and controllers get to catch up with a write. */
const settleMs = 5000;
const pauseMs = 100;

/** The namespaces and CRDs of all sets, by their key and by the kind that they define. */
function providersIn(ctx: ApplyContext): Map<string, Wanted> {
  const objects = ctx.sets.flatMap((set) => (set.held === undefined ? set.objects : []));
  const providers = objects.filter(({ ref }) => ref.kind === "Namespace" || ref.kind === "CustomResourceDefinition");
  return new Map(providers.map((wanted) => [kindDefinedBy(wanted) ?? wanted.key, wanted]));
}

/** Whether the object may only have come a moment too early, after a write of this reconcile or before one. */
function isEarly(ctx: ApplyContext, providers: Map<string, Wanted>, task: ApplyTask, refusal: Trial): boolean {
  const since = ctx.services.clock.now().getTime() - settleMs;
  const isSettling = (provider: Wanted | undefined): boolean => {
    if (provider === undefined) return false;
    const entry = ctx.ledger.find({ set: provider.set.name, key: provider.key });
    return (entry?.state === "pending" && entry.message === "") || (ctx.writtenAt.get(provider.key) ?? 0) > since;
  };
  const { ref } = task.wanted;
  const { error } = refusal;
  // Somebody wrote the object after it was read.
  if (error?.status === 409 && refusal.state === "blocked") return true;
  // A CRD's new schema is also served a moment late.
  const unknown =
    error?.reason === "NoSuchKind" || error?.status === 404 || /not declared in schema/.test(`${error?.message}`);
  if (unknown && isCustom(ref) && isSettling(providers.get(kindOf(ref)))) return true;
  if (!lacksPrerequisite(task, refusal) || error?.reason === "NoSuchKind") return false;
  const namespace = providers.get(objectKey({ apiVersion: "v1", kind: "Namespace", name: ref.namespace ?? "default" }));
  // Admission finds accounts, classes and quotas in caches, and says Forbidden without them.
  return isSettling(namespace) || (error?.status === 403 && ctx.writtenAt.values().some((at) => at > since));
}

function outcomeOf(ctx: ApplyContext, all: readonly ApplyTask[], task: ApplyTask, refusal: Trial): Outcome {
  const { state, error, offer, replaceable = false } = refusal;
  const message = offer ? `${refusal.message} ${offer}` : refusal.message;
  if (error) noteRefusal(ctx, task.entry, error);
  ctx.failed ||= state === "blocked";
  if (state === "pending") ctx.recheckIn(1000);
  return { state, message, replaceable, tried: !holdsBack(task, refusal, all) };
}

/** Makes the attempt for each task, and again for those that came too early. `all` are the objects of their set. */
export async function attemptEach(
  ctx: ApplyContext,
  all: readonly ApplyTask[],
  tasks: readonly ApplyTask[],
  attempt: Attempt,
): Promise<void> {
  const { clock } = ctx.services;
  const deadline = clock.now().getTime() + settleMs;
  let providers: Map<string, Wanted> | undefined;
  for (let open = tasks, again = false; open.length > 0; again = true) {
    const early: ApplyTask[] = [];
    await runTasks(ctx, open, async (task) => {
      const result = await attempt(task, again).catch((error: unknown) => {
        if (!(error instanceof KubernetesError) || error.reason === "Unreachable") throw error;
        return refusalBy(error, task.wanted);
      });
      if (!("action" in result)) return result;
      providers ??= providersIn(ctx);
      const patient = !again || clock.now().getTime() < deadline;
      if (!patient || !isEarly(ctx, providers, task, result)) return outcomeOf(ctx, all, task, result);
      early.push(task);
      return {};
    });
    open = early;
    if (early[0] === undefined) return;
    await clock.sleep(pauseMs);
    (await ctx.clients.of(early[0].set)).forgetKinds();
  }
}
