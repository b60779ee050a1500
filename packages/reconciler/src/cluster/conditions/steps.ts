import type { ClusterRecord } from "@airfield/db";
import type { ConditionReport, StepStatus } from "@airfield/domain";
import type { Findings } from "../../engine/findings.ts";
import type { StepOutcome } from "../../engine/step.ts";

const whenDone = {
  CertificatesReady: "Every certificate is as it should be.",
  ControlPlaneReady: "The API server, controller manager and scheduler answer their probes.",
  EndpointReady: "The current certificate is served.",
  AccessReady: "The admin and viewer roles are in place.",
};

export function summarize(outcomes: readonly StepOutcome[], ok: string): Omit<ConditionReport, "type"> {
  const results = outcomes.map(({ result }) => result);
  const block = results.find((result) => result.state === "blocked");
  if (block) return { status: "False", reason: block.reason, message: block.message };
  const wait = results.find((result) => result.state === "waiting");
  if (wait) return { status: "False", reason: "InProgress", message: wait.message };
  if (results.every(({ state }) => state === "done")) return { status: "True", reason: "Ready", message: ok };
  return { status: "Unknown", reason: "Pending", message: "Waiting for an earlier step." };
}

export function stepConditions(
  outcomes: readonly StepOutcome[],
  certificateProblem: Findings["certificateProblem"],
): ConditionReport[] {
  return Object.entries(whenDone).map(([type, ok]) => {
    if (type === "CertificatesReady" && certificateProblem) return { type, status: "False", ...certificateProblem };
    const own = outcomes.filter(({ condition }) => condition === type);
    return { type, ...summarize(own, ok) };
  });
}

/** Present only while something is held. */
export function holdCondition(holds: readonly string[] = []): ConditionReport[] {
  if (holds.length === 0) return [];
  return [{ type: "NodesMoved", status: "False", reason: "RetirementHeld", message: holds.join(" ") }];
}

/** Steps as users see them. Times change only when a step's state does, so a converged reconcile gives an equal list. */
export function stepStatuses(
  { status, firstReadyAt }: Pick<ClusterRecord, "status" | "firstReadyAt">,
  outcomes: readonly StepOutcome[],
): StepStatus[] {
  return outcomes.map(({ name, laterTitle, result, ...outcome }): StepStatus => {
    const earlier = status.steps.find((step) => step.name === name);
    if (result.state === "done" && earlier?.state === "done") return earlier;
    const title = (firstReadyAt && laterTitle) || outcome.title;
    const step = { name, title, message: "", startedAt: null, finishedAt: null };
    if (result.state === "pending") return { ...step, state: "pending" };
    const afresh = earlier?.state === "done" || (result.state === "waiting" && result.afresh);
    const startedAt = (afresh ? null : earlier?.startedAt) ?? outcome.startedAt.toISOString();
    if (result.state === "done")
      return { ...step, state: "done", startedAt, finishedAt: outcome.finishedAt.toISOString() };
    return { ...step, state: result.state === "waiting" ? "running" : "blocked", message: result.message, startedAt };
  });
}
