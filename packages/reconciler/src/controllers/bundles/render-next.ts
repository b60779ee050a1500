import type { ClusterBundle } from "@airfield/db";
import { belongsToPlatform, sameJson } from "@airfield/domain";
import { ChartError } from "@airfield/helm";
import { KubernetesError } from "@airfield/k8s";
import { storeBundleFile } from "../../changes/bundle-files.ts";
import { type RenderFailure, type RenderInputs, type RenderRecord, renderRecordOf } from "../../changes/renders.ts";
import { backoffMs } from "../../engine/backoff.ts";
import { LeaseNeeded } from "../../engine/context.ts";
import { awaitsRender } from "./charts/awaited.ts";
import { nextHelmRevision, renderFor } from "./charts/render.ts";
import { rendering } from "./charts/stored.ts";
import type { ApplyContext } from "./context.ts";
import { storable } from "./failure.ts";
import { amendRelease } from "./release/record.ts";
import { unmadeAfter } from "./run-once/made.ts";
import type { ObjectSet } from "./sets.ts";

type Unrendered = ObjectSet & { bundle: ClusterBundle; unrendered: RenderInputs };

const firstPauseMs = 5000;
const minuteMs = 60_000;
/** A chart may wait for what another bundle or a person is yet to make, so even its own refusal is not for ever. */
const longestPauseMs = { chart: 60 * minuteMs, other: minuteMs };

/** Renders take turns. A fleet that waited for its turns in apply slots would leave others none. */
const slotsOfOrganization = 2;
/** The organisation of each reconcile that renders, or waits for its turn. */
const slotHolders: string[] = [];

/** Undefined if it may render now. A change of the catalogue makes every organisation's clusters due at once. */
function waitForSlotMs({ services, cluster }: ApplyContext): number | undefined {
  if (slotHolders.filter((id) => id === cluster.organizationId).length >= slotsOfOrganization) return backoffMs(3);
  return slotHolders.length >= 2 * services.settings.AIRFIELD_WORKER_CONCURRENCY ? backoffMs(6) : undefined;
}

function isUnrendered(set: ObjectSet): set is Unrendered {
  return set.unrendered !== undefined;
}

function occasionOf({ input }: ApplyContext): string {
  return `${input.inputs} ${input.job?.checksAsked ?? 0}`;
}

function lastFailure({ release, unrendered }: Unrendered): RenderFailure | undefined {
  const { failure } = renderRecordOf(release);
  return sameJson(failure?.inputs, unrendered) ? failure : undefined;
}

function pauseLeft(ctx: ApplyContext, set: Unrendered): number {
  const failure = lastFailure(set);
  return failure?.occasion === occasionOf(ctx) ? Math.max(0, failure.retryAt - ctx.services.clock.now().getTime()) : 0;
}

function messageOf({ services, cluster }: ApplyContext, { bundle }: Unrendered, error: unknown): string {
  if (error instanceof ChartError) {
    const more = belongsToPlatform(bundle) ? "" : " A dry run of the bundle shows Helm's message.";
    return `The chart does not render: ${error.summary}${more}`;
  }
  if (error instanceof KubernetesError) {
    return `The chart cannot be rendered while the API server fails its reads: ${error.reason || error.status}.`;
  }
  services.log.error({ error, clusterId: cluster.id, bundleId: bundle.id }, "a chart could not be rendered");
  return "The worker could not render the chart; its log has the cause.";
}

function noteFailure(ctx: ApplyContext, set: Unrendered, error: unknown): void {
  const [last, occasion, message] = [lastFailure(set), occasionOf(ctx), storable(messageOf(ctx, set, error))];
  const attempts = last?.occasion === occasion ? last.attempts + 1 : 1;
  const longest = longestPauseMs[error instanceof ChartError ? "chart" : "other"];
  const retryAt = ctx.services.clock.now().getTime() + Math.min(longest, firstPauseMs * 2 ** (attempts - 1));
  const failure = { inputs: set.unrendered, message, occasion, attempts, retryAt };
  const record: RenderRecord = { ...renderRecordOf(set.release), failure };
  amendRelease(ctx, set, { renderInputs: JSON.stringify(record) });
  Object.assign(set, { held: message, heldAs: "failed" });
  if (last?.message !== message) ctx.record("cluster.render_failed", `${set.name}: ${message}`, { set: set.name });
}

async function renew(ctx: ApplyContext, set: Unrendered, stopping: AbortSignal | undefined): Promise<void> {
  const { services, cluster } = ctx;
  const { bundle, release, unrendered } = set;
  const api = await ctx.clients.of(set);
  const render = await renderFor(services, { cluster, bundle, release, api, signal: stopping }).catch(
    (error: unknown) => {
      if (stopping?.aborted || (error instanceof KubernetesError && error.reason === "Unreachable")) throw error;
      noteFailure(ctx, set, error);
    },
  );
  if (render === undefined) return;
  // Without an organisation, since its quota is for what it uploads.
  const renderId = await storeBundleFile(
    { ...services, sealer: services.keyring },
    null,
    JSON.stringify(render.objects),
  );
  const unmade = unmadeAfter(set, render.objects);
  const record: RenderRecord = { stored: { inputs: unrendered, revision: nextHelmRevision(release), unmade } };
  amendRelease(ctx, set, { renderId, renderInputs: JSON.stringify(record) });
  Object.assign(set, rendering);
}

/**
 * Comes last in a reconcile, so that no other set waits for Helm, and the next reconcile applies what it stored. One
 * chart at a time, oldest first: each then finds the APIs that the earlier ones have brought.
 */
export async function renderNextChart(ctx: ApplyContext, stopping?: AbortSignal): Promise<void> {
  const sets = ctx.sets.filter(isUnrendered);
  const next = sets.find(awaitsRender) ?? sets.find((set) => pauseLeft(ctx, set) === 0);
  if (next !== undefined) {
    if (!ctx.leased) throw new LeaseNeeded("apply");
    // Shows the other sets' results meanwhile, and makes sure that the author still may look things up.
    await ctx.saveAndCheck();
    const waitMs = waitForSlotMs(ctx);
    if (waitMs !== undefined) return ctx.recheckIn(waitMs);
    const { organizationId } = ctx.cluster;
    slotHolders.push(organizationId);
    await renew(ctx, next, stopping).finally(() => slotHolders.splice(slotHolders.indexOf(organizationId), 1));
    ctx.recheckIn(0);
  }
  // A longer pause is ended by a check for drift, which writes nothing until then.
  for (const left of sets.map((set) => pauseLeft(ctx, set))) if (left < minuteMs) ctx.recheckIn(left);
}
