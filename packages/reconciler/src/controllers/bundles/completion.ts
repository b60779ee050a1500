import { groupOf, type JsonObject } from "@airfield/domain";
import { refOf } from "@airfield/k8s";
import { conditionOf, listAt, textAt } from "./status.ts";

interface Kind {
  apiVersion: string;
  kind: string;
}

export type Ending = { succeeded: boolean; reason: string };

export function isJob({ apiVersion, kind }: Kind): boolean {
  return kind === "Job" && groupOf(apiVersion) === "batch";
}

export function isPod({ apiVersion, kind }: Kind): boolean {
  return kind === "Pod" && groupOf(apiVersion) === "";
}

export function runsOnce({ ref, object }: { ref: Kind; object: JsonObject }): boolean {
  return isJob(ref) || (isPod(ref) && ["Never", "OnFailure"].includes(textAt(object, "spec.restartPolicy")));
}

/** The server lets a Pod's images change. That would kill one that runs once, or do nothing if it has ended. */
export function restartsPod(live: JsonObject, changed: JsonObject): boolean {
  const images = (pod: JsonObject): string =>
    [...listAt(pod, "spec.initContainers"), ...listAt(pod, "spec.containers")]
      .map((each) => textAt(each, "image"))
      .join();
  return runsOnce({ ref: refOf(live), object: live }) && images(live) !== images(changed);
}

/** How a Job or a Pod ended, if it has. */
export function endingOf(live: JsonObject): Ending | undefined {
  const phase = textAt(live, "status.phase");
  if (phase === "Succeeded" || conditionOf(live, "Complete", "True")) return { succeeded: true, reason: "" };
  const failure = conditionOf(live, "Failed", "True");
  if (failure === undefined && phase !== "Failed") return undefined;
  return { succeeded: false, reason: failure?.reason ?? textAt(live, "status.reason") };
}

export const goneForGood = "It is gone, and only a new revision makes it again.";
export const failedForGood = "It has failed, and does not run again in this revision.";
