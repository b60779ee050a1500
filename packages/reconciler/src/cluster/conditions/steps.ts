import type { ConditionReport, Phase } from "@airfield/domain";
import type { StepOutcome } from "../../engine/step.ts";
import type { ClusterContext } from "../context.ts";
import { grantAccess } from "../steps/access.ts";
import { reserveEndpoint } from "../steps/address.ts";
import { issueCertificates } from "../steps/certificates.ts";
import { awaitBootSlot, fetchVersion, startApiServer, startControllers } from "../steps/control-plane.ts";
import { createKeys } from "../steps/keys.ts";
import { verifyEndpoint } from "../steps/served.ts";

const groups = [
  { type: "CertificatesReady", steps: [createKeys, issueCertificates], ok: "Every certificate is as it should be." },
  {
    type: "ControlPlaneReady",
    steps: [fetchVersion, awaitBootSlot, startApiServer, startControllers],
    ok: "The API server, controller manager and scheduler answer their probes.",
  },
  { type: "EndpointReady", steps: [reserveEndpoint, verifyEndpoint], ok: "The current certificate is served." },
  { type: "AccessReady", steps: [grantAccess], ok: "The admin and viewer roles are in place." },
];

function summarize(type: string, outcomes: readonly StepOutcome[], ok: string): ConditionReport {
  const results = outcomes.map(({ result }) => result);
  const block = results.find((result) => result.state === "blocked");
  if (block) return { type, status: "False", reason: block.reason, message: block.message };
  const wait = results.find((result) => result.state === "waiting");
  if (wait) return { type, status: "False", reason: "InProgress", message: wait.message };
  if (results.every(({ state }) => state === "done")) return { type, status: "True", reason: "Ready", message: ok };
  return { type, status: "Unknown", reason: "Pending", message: "Waiting for an earlier step." };
}

export function stepConditions(ctx: ClusterContext, outcomes: readonly StepOutcome[]): ConditionReport[] {
  return groups.map(({ type, steps, ok }) => {
    if (type === "CertificatesReady" && ctx.certificateProblem)
      return { type, status: "False", ...ctx.certificateProblem };
    return summarize(
      type,
      outcomes.filter(({ name }) => steps.some((step) => step.name === name)),
      ok,
    );
  });
}

/** A cluster that is being updated goes on serving, so it stays ready. */
export function readyCondition(phase: Phase, required: readonly StepOutcome[]): ConditionReport {
  const ok = "The control plane is serving.";
  return summarize("Ready", phase === "Ready" || phase === "Updating" ? [] : required, ok);
}
