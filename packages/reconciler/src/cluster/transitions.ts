import type { ClusterRecord } from "@airfield/db";
import type { Condition, EventType, JsonObject, ObservedStatus } from "@airfield/domain";

export interface Transition {
  type: EventType;
  message: string;
  data?: JsonObject;
}

type Detector = (before: ClusterRecord, after: ObservedStatus) => Transition | undefined;

function conditionOf({ conditions }: ObservedStatus, type: string): Condition | undefined {
  return conditions.find((condition) => condition.type === type);
}

const becameReady: Detector = ({ firstReadyAt }, { phase, version, endpoint }) => {
  if (firstReadyAt !== null || phase !== "Ready") return undefined;
  return {
    type: "cluster.ready",
    message: `Kubernetes ${version} is ready at ${endpoint}.`,
    data: { version, endpoint },
  };
};

const degraded: Detector = ({ status }, after) => {
  const ready = conditionOf(after, "Ready");
  if (status.phase === "Degraded" || after.phase !== "Degraded" || !ready) return undefined;
  return { type: "cluster.degraded", message: ready.message, data: { reason: ready.reason } };
};

const recovered: Detector = ({ status, firstReadyAt }, after) => {
  if (firstReadyAt === null || status.phase !== "Degraded" || !["Ready", "Updating"].includes(after.phase))
    return undefined;
  // A rollback has only begun.
  if (after.failedGeneration !== null && after.failedGeneration !== status.failedGeneration) return undefined;
  return { type: "cluster.recovered", message: "The control plane is serving again." };
};

const updateApplied: Detector = ({ status, firstReadyAt }, { observedGeneration: generation }) => {
  if (firstReadyAt === null || generation <= status.observedGeneration) return undefined;
  return { type: "cluster.update_applied", message: `Generation ${generation} is in effect.`, data: { generation } };
};

const upgraded: Detector = ({ status: { version: from } }, { version: to }) => {
  if (from === null || from === to) return undefined;
  return { type: "cluster.upgraded", message: `Kubernetes ${to} has replaced ${from}.`, data: { from, to } };
};

const webhooksChanged: Detector = ({ status }, after) => {
  const current = conditionOf(after, "WebhooksReachable");
  if (!current || current.status === (conditionOf(status, "WebhooksReachable")?.status ?? "True")) return undefined;
  const type = current.status === "True" ? "cluster.webhooks_reachable" : "cluster.webhooks_unreachable";
  return { type, message: current.message };
};

const updateFailed: Detector = ({ status }, after) => {
  const generation = after.failedGeneration;
  if (generation === null || generation === status.failedGeneration) return undefined;
  return {
    type: "cluster.update_failed",
    message: conditionOf(after, "SpecApplied")?.message ?? "",
    data: { generation },
  };
};

const authorityExpiring: Detector = ({ status }, after) => {
  const current = conditionOf(after, "AuthoritiesValid");
  if (current?.status !== "False" || current.reason === conditionOf(status, "AuthoritiesValid")?.reason)
    return undefined;
  return { type: "cluster.ca_expiring", message: current.message, data: { reason: current.reason } };
};

const fellAsleep: Detector = ({ status }, { phase }) => {
  if (status.phase === "Sleeping" || phase !== "Sleeping") return undefined;
  return { type: "cluster.slept", message: "The cluster is asleep. Its data is kept." };
};

const detectors: readonly Detector[] = [
  becameReady,
  degraded,
  recovered,
  updateApplied,
  upgraded,
  webhooksChanged,
  updateFailed,
  authorityExpiring,
  fellAsleep,
];

/** The events that a change of status amounts to. */
export function transitions(before: ClusterRecord, after: ObservedStatus): Transition[] {
  return detectors.flatMap((detect) => detect(before, after) ?? []);
}
