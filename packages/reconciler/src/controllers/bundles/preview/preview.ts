// A preview goes through the applier's and the pruner's own decisions. Its context has no lease, and so cannot write.
import type { ClusterBundle, ClusterRecord } from "@airfield/db";
import { unknownPreview } from "@airfield/domain";
import { ChartError } from "@airfield/helm";
import type { Requests } from "@airfield/jobs";
import { KubernetesError } from "@airfield/k8s";
import type { ReconcilerServices } from "../../../ports.ts";
import { identifyObjects } from "../apply/identity.ts";
import { renderFor } from "../charts/render.ts";
import { ApplyContext } from "../context.ts";
import { helmHooksToRun } from "../helm-hooks/plan.ts";
import { enterSet } from "../pipeline.ts";
import { openContext } from "../run.ts";
import { stillToApply } from "../run-once/made.ts";
import { bundleSet, type ObjectSet, setOf } from "../sets.ts";
import { allEnded } from "../tasks.ts";
import { Findings } from "./findings.ts";
import { enterPlan, planLeaving } from "./leaving.ts";
import { placed, previewWanted } from "./wanted.ts";

type Request = Requests["previewBundle"]["input"];
type Preview = Requests["previewBundle"]["output"];

/** No object is begun this shortly before the time is up, so that those under way can end. */
const lastAnswersMs = 3000;

function whyNotRunning(cluster: ClusterRecord | undefined): string {
  if (cluster?.deletionRequestedAt !== null) return "The cluster is being deleted.";
  if (cluster.status.phase === "Suspended") return "The organisation is suspended.";
  return cluster.asleepSince
    ? "The cluster is asleep, and a preview does not wake it."
    : "The cluster is not ready yet.";
}

/** The bundle's set, as it would be after the change. */
async function proposedSet(present: ApplyContext, request: Request, signal: AbortSignal): Promise<ObjectSet> {
  const { services, cluster } = present;
  const unplaced = { clusterId: null, selector: null, deletedAt: null, hold: null };
  const bundle: ClusterBundle = { ...unplaced, ...request.bundle, attached: request.attached };
  const release = present.sets.find((set) => set.bundle?.id === bundle.id)?.release;
  const set = await bundleSet(services, cluster, bundle, release);
  if (set.unrendered === undefined) return set;
  const { objects } = await renderFor(services, {
    cluster,
    bundle,
    release,
    signal,
    api: await present.clients.of(set),
  });
  return setOf({ name: set.name, bundle, release }, objects);
}

async function previewSet(ctx: ApplyContext, set: ObjectSet, findings: Findings): Promise<void> {
  // An outage would otherwise pass for a refusal of each object.
  await (await ctx.clients.of(set)).text({ path: "/version" });
  await identifyObjects(
    ctx,
    ctx.sets.filter(({ held }) => held === undefined),
  );
  const { wanted } = enterSet(ctx, set);
  const hooks = helmHooksToRun(set).filter((hook) => !wanted.some(({ entry }) => entry.key === hook.wanted.key));
  for (const hook of hooks) {
    findings.add("run", await placed(ctx, hook.wanted), { message: `It is a ${hook.event} hook.` });
  }
  const due = stillToApply(wanted);
  findings.leaveAlone(wanted.length - due.length);
  const first = hooks.filter(({ event }) => event.startsWith("pre-")).map((hook) => hook.wanted);
  // Side by side, so that a long list of the one leaves time for the other.
  const leaving = planLeaving(ctx, set, findings);
  await allEnded([leaving, previewWanted(ctx, due, first, findings)]);
  enterPlan(set, await leaving, findings);
}

async function preview(services: ReconcilerServices, request: Request, signal: AbortSignal): Promise<Preview> {
  const findings = new Findings(services.clock, request.withinMs - lastAnswersMs);
  const present = await openContext(services, request.clusterId);
  if (present === undefined)
    return unknownPreview(whyNotRunning(await services.store.clusters.find(request.clusterId)));
  const contexts = [present];
  const hangUp = (): Promise<unknown> => Promise.all(contexts.map(({ clients }) => clients.close()));
  signal.addEventListener("abort", hangUp);
  try {
    const set = await proposedSet(present, request, signal);
    if (set.held !== undefined) return unknownPreview(set.held);
    const sets = [...present.sets.filter(({ name }) => name !== set.name), set];
    const ctx = new ApplyContext(services, { ...present.input, sets }, undefined);
    contexts.push(ctx);
    signal.throwIfAborted();
    await previewSet(ctx, set, findings);
    return findings.toPreview(request.listed);
  } catch (error) {
    if (signal.aborted)
      return {
        ...findings.toPreview(request.listed),
        unknown: "The time for a preview ran out before all objects were tried.",
      };
    if (error instanceof ChartError)
      return unknownPreview(`The chart does not render for this cluster. ${error.message}`);
    if (error instanceof KubernetesError) return unknownPreview("The API server does not answer.");
    throw error;
  } finally {
    signal.removeEventListener("abort", hangUp);
    await hangUp();
  }
}

/** Previews share `slots`, so that clusters that hang cannot hold up a worker's other requests. */
export function previewsWithSlots(services: ReconcilerServices, slots: number): (request: Request) => Promise<Preview> {
  let running = 0;
  return async (request) => {
    if (running >= slots) return unknownPreview("Too many previews are running. Try again in a minute.");
    running += 1;
    return preview(services, request, AbortSignal.timeout(request.withinMs)).finally(() => (running -= 1));
  };
}
