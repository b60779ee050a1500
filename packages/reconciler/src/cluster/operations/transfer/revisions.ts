import type { PlacementRecord } from "@airfield/db";
import { conflict, formatDuration, isAirfieldError } from "@airfield/domain";
import { advanceRevision, readRevision } from "@airfield/etcd";
import { onStore } from "../../../backups/failure.ts";
import { snapshotOf } from "../../../backups/snapshot.ts";
import type { TransferContext } from "./context.ts";

/** Then the job ends, and another cluster's has its turn. */
const sliceMs = 2000;
const trialMs = 300;

/** The highest revision that the placement's clients can have seen. Only a move depends on its store answering. */
async function servedRevision(ctx: TransferContext, placement: PlacementRecord, exact: boolean): Promise<number> {
  try {
    return (await snapshotOf(ctx.services, placement)).revision;
  } catch (error) {
    if (exact || !isAirfieldError(error)) throw error;
    return placement.datastore.health.revisionCeiling ?? 0;
  }
}

function count(value: number): string {
  return value.toLocaleString("en");
}

function wayForward({ transfer }: TransferContext, gap: number): string {
  const allow =
    transfer.kind === "move" ? "allow it with --max-revision-gap" : "have the operator raise AIRFIELD_MAX_REVISION_GAP";
  const bump = `etcdutl snapshot restore --bump-revision ${gap} --mark-compacted`;
  return `To wait that long, ${allow}. Or use a datastore that is further on: \`${bump}\` makes one.`;
}

/**
 * Takes `to`'s store some way towards a revision that no client of `from` has seen, and says whether it is there.
 * A watch from a revision that lies ahead would hang in silence; one from behind is told to list again.
 */
export async function catchUp(
  ctx: TransferContext,
  from: PlacementRecord | undefined,
  to: PlacementRecord,
): Promise<boolean> {
  if (from === undefined) return true;
  const { services, transfer } = ctx;
  const past = await servedRevision(ctx, from, transfer.kind === "move" && transfer.phase !== "reverting");
  const before = await onStore(services, to.datastore, readRevision);
  if (before > past) return true;
  const gap = past + 1 - before;
  const limit = transfer.maxRevisionGap ?? services.settings.AIRFIELD_MAX_REVISION_GAP;
  // The limit is for what is asked at the outset. A busy source must not undo a move that has paused its writes.
  const tooFar = gap > limit && ["advancing", "reverting"].includes(transfer.phase);
  const started = performance.now();
  const reached = await ctx.effect("advance the revision", () =>
    onStore(services, to.datastore, (admin) =>
      // A short trial, which stops before the goal, gives the rate for the estimate.
      tooFar ? advanceRevision(admin, past - 1, trialMs) : advanceRevision(admin, past, sliceMs),
    ),
  );
  if (reached > past) return true;
  const left = tooFar ? gap : past + 1 - reached;
  const estimate = formatDuration(Math.ceil((left * (1 + performance.now() - started)) / 1000 / (reached - before)));
  const behind = `Datastore ${to.datastore.name} is ${count(left)} revisions behind, which takes about ${estimate} to make up.`;
  if (tooFar) throw conflict(`${behind} The limit is ${count(limit)}. ${wayForward(ctx, gap)}`);
  await ctx.say(behind);
  return false;
}
