import { type ConditionReport, type ObservedStatus, type Suspension, stampConditions } from "@airfield/domain";
import { chooseDatastore } from "../controllers/datastores/index.ts";
import { type Step, type StepOutcome, stepStatuses } from "../engine/step.ts";
import { authorityCondition } from "./conditions/authorities.ts";
import { stepConditions } from "./conditions/steps.ts";
import type { ClusterContext } from "./context.ts";
import type { Assessment } from "./status.ts";
import { reserveEndpoint } from "./steps/address.ts";
import { issueCertificates } from "./steps/certificates.ts";
import { createKeys } from "./steps/keys.ts";
import { stopControlPlane } from "./steps/stop.ts";

/** Certificates go on being renewed, so that a long suspension ends with valid ones. */
export const whileSuspended: readonly Step<ClusterContext>[] = [
  stopControlPlane,
  chooseDatastore,
  reserveEndpoint,
  createKeys,
  issueCertificates,
];

export function assessSuspended(
  ctx: ClusterContext,
  outcomes: readonly StepOutcome[],
  { reason }: Suspension,
): Assessment {
  const { name, status: before } = ctx.cluster;
  const reports: ConditionReport[] = [
    { type: "Ready", status: "False", reason: "Suspended", message: `The organisation is suspended: ${reason}` },
    // Says why a generation was rolled back, which nothing could find out again.
    ...before.conditions.filter(({ type }) => type === "SpecApplied"),
    ...stepConditions(ctx, outcomes).filter(({ type }) => type === "CertificatesReady"),
    ...authorityCondition(ctx.vault, name, ctx.now),
  ];
  const status: ObservedStatus = {
    ...before,
    phase: "Suspended",
    conditions: stampConditions(before.conditions, reports, new Date()),
    steps: stepStatuses(before.steps, outcomes),
    components: [],
  };
  return { status, rollingBack: false };
}
