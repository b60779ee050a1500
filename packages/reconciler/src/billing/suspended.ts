import { type ConditionReport, type ObservedStatus, type Suspension, stampConditions } from "@airfield/domain";
import { chooseDatastore } from "../datastores/index.ts";
import { type Step, type StepOutcome, stepStatuses } from "../engine/step.ts";
import { reserveEndpoint } from "../provisioning/address.ts";
import { authorityCondition } from "../provisioning/authority-expiry.ts";
import { issueCertificates } from "../provisioning/certificates.ts";
import { stepConditions } from "../provisioning/conditions.ts";
import { createKeys } from "../provisioning/keys.ts";
import type { ProvisionPass } from "../provisioning/provision-pass.ts";
import type { Assessment } from "../provisioning/status.ts";
import { stopControlPlane } from "../provisioning/stop.ts";

/** Certificates go on being renewed, so that a long suspension ends with valid ones. */
export const whileSuspended: readonly Step<ProvisionPass>[] = [
  stopControlPlane,
  chooseDatastore,
  reserveEndpoint,
  createKeys,
  issueCertificates,
];

export function assessSuspended(
  pass: ProvisionPass,
  outcomes: readonly StepOutcome[],
  { reason }: Suspension,
): Assessment {
  const { name, status: before } = pass.cluster;
  const reports: ConditionReport[] = [
    { type: "Ready", status: "False", reason: "Suspended", message: `The organisation is suspended: ${reason}` },
    // Says why a generation was rolled back, which nothing could find out again.
    ...before.conditions.filter(({ type }) => type === "SpecApplied"),
    ...stepConditions(pass, outcomes).filter(({ type }) => type === "CertificatesReady"),
    ...authorityCondition(pass.vault, name, pass.now),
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
