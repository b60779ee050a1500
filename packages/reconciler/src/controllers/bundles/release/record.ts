// A release changes in memory at once, and in Postgres together with the ledger.
import type { ReleaseChange } from "@airfield/db";
import type { ReleaseProgress } from "@airfield/domain";
import type { ApplyContext } from "../context.ts";
import type { ObjectSet } from "../sets.ts";
import { progressFor } from "./progress.ts";

const unknown = { installedRevision: null, renderId: null, renderInputs: null, progress: null, hookRequest: null };

export function amendRelease(ctx: ApplyContext, set: ObjectSet, change: ReleaseChange): void {
  if (set.bundle === undefined) return;
  const bundleId = set.bundle.id;
  set.release = { bundleId, ...unknown, ...set.release, ...change };
  ctx.alsoSave((tx) => tx.bundleReleases.save(ctx.cluster.id, bundleId, change));
}

export function amendProgress(ctx: ApplyContext, set: ObjectSet, change: Partial<ReleaseProgress>): void {
  const progress = set.release?.progress;
  if (progress) amendRelease(ctx, set, { progress: { ...progress, ...change } });
}

/** Begins the installation, upgrade, rollback or removal that is due, in place of any that is out of date. */
export function enterRelease(ctx: ApplyContext, set: ObjectSet): void {
  if (set.bundle === undefined) return;
  const progress = progressFor(set.bundle, set.release);
  if (progress === (set.release?.progress ?? null)) return;
  const { attached, source } = set.bundle;
  // Plain manifests are their own render, in which a removal finds its Helm hooks.
  const render = attached && source.chart === null ? { renderId: source.contentId, renderInputs: null } : {};
  amendRelease(ctx, set, { progress, ...render });
}

const nextPhase = { done: [], attempt: null };

export function notePreHooksDone(ctx: ApplyContext, set: ObjectSet): void {
  if (set.release?.progress?.phase !== "pre") return;
  // From here on, a bundle that comes back has to be installed anew.
  if (set.release.progress.action === "delete") amendRelease(ctx, set, { installedRevision: null });
  amendProgress(ctx, set, { ...nextPhase, phase: "objects" });
}

export function noteObjectsDone(ctx: ApplyContext, set: ObjectSet): void {
  if (set.release?.progress?.phase !== "objects") return;
  const { action, revision } = set.release.progress;
  if (action !== "delete") amendRelease(ctx, set, { installedRevision: revision });
  amendProgress(ctx, set, { ...nextPhase, phase: "post" });
}

export function notePostHooksDone(ctx: ApplyContext, set: ObjectSet): void {
  if (set.release === undefined) return;
  const { bundleId, progress } = set.release;
  if (set.bundle?.attached) {
    if (progress !== null) amendRelease(ctx, set, { progress: null });
    return;
  }
  set.release = undefined;
  ctx.alsoSave((tx) => tx.bundleReleases.remove(ctx.cluster.id, bundleId));
}
