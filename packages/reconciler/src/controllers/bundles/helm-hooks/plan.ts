import type { HelmHookEvent, ReleaseProgress } from "@airfield/domain";
import { eventAmong, inHelmOrder } from "../helm-hook-annotations.ts";
import { progressFor } from "../release/progress.ts";
import type { ObjectSet, Wanted } from "../sets.ts";

export interface HelmHook {
  event: HelmHookEvent;
  wanted: Wanted;
}

export function helmHooksOfPhase(set: ObjectSet, progress: ReleaseProgress, phase: "pre" | "post"): HelmHook[] {
  const events: HelmHookEvent[] = [`${phase}-${progress.action}`];
  if (phase === "post" && progress.owesPostInstall) events.push("post-install");
  const hooks = (set.helmHooks ?? []).flatMap((wanted) => {
    const event = eventAmong(wanted.object, events);
    return event === undefined ? [] : { event, wanted };
  });
  return hooks.sort((left, right) => inHelmOrder(left.wanted.object, right.wanted.object));
}

/** The Helm hooks that have yet to run in the set's cluster, in order. */
export function helmHooksToRun(set: ObjectSet): HelmHook[] {
  const progress = set.bundle && progressFor(set.bundle, set.release);
  if (!progress) return [];
  const phases = progress.phase === "pre" ? (["pre", "post"] as const) : (["post"] as const);
  return phases.flatMap((phase) =>
    helmHooksOfPhase(set, progress, phase).filter(
      ({ wanted }) => phase !== progress.phase || !progress.done.includes(wanted.key),
    ),
  );
}
