import type { ClusterRecord } from "@airfield/db";
import type { Condition, EventType, JsonObject, ObservedStatus } from "@airfield/domain";

export interface Transition {
  type: EventType;
  message: string;
  data?: JsonObject;
}

type Detector = (before: ClusterRecord, after: ObservedStatus) => Transition | Transition[] | undefined;

function conditionOf({ conditions }: ObservedStatus, type: string): Condition | undefined {
  return conditions.find((condition) => condition.type === type);
}

const becameReady: Detector = ({ firstReadyAt }, { phase, version, endpoint }) => {
  if (firstReadyAt !== null || phase !== "Ready") return undefined;
  const message = `Kubernetes ${version} is ready at ${endpoint}.`;
  return { type: "cluster.ready", message, data: { version, endpoint } };
};

const degraded: Detector = ({ status }, after) => {
  const ready = conditionOf(after, "Ready");
  if (after.phase !== "Degraded" || !ready) return undefined;
  const known = [conditionOf(status, "Ready")?.reason, "InProgress"];
  if (status.phase === "Degraded" && known.includes(ready.reason)) return undefined;
  return { type: "cluster.degraded", message: ready.message, data: { reason: ready.reason } };
};

const recovered: Detector = ({ status, firstReadyAt }, after) => {
  if (firstReadyAt === null || status.phase !== "Degraded" || conditionOf(after, "Ready")?.status !== "True")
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

const updateFailed: Detector = ({ status }, after) => {
  const generation = after.failedGeneration;
  if (generation === null || generation === status.failedGeneration) return undefined;
  const message = conditionOf(after, "SpecApplied")?.message ?? "";
  return { type: "cluster.update_failed", message, data: { generation } };
};

const fellAsleep: Detector = ({ status }, { phase }) => {
  if (status.phase === "Sleeping" || phase !== "Sleeping") return undefined;
  return { type: "cluster.slept", message: "The cluster is asleep. Its data is kept." };
};

/** These only say how far the steps are, or have events from elsewhere. */
const reportedOtherwise = ["Ready", "SpecApplied", "ControlPlaneReady", "WithinStorageQuota"];
const ownEvents: Record<string, { failing: EventType; well?: EventType }> = {
  WebhooksReachable: { failing: "cluster.webhooks_unreachable", well: "cluster.webhooks_reachable" },
  AuthoritiesValid: { failing: "cluster.ca_expiring" },
};

function problemOf(condition: Condition | undefined): string | undefined {
  return condition?.status === "False" && condition.reason !== "InProgress" ? condition.reason : undefined;
}

/** Each problem that begins, changes its reason or ends. */
const reasonsChanged: Detector = ({ status }, after) =>
  after.conditions.flatMap((condition) => {
    const { type, reason, message } = condition;
    const problem = problemOf(condition);
    const news = problem !== problemOf(conditionOf(status, type)) && (problem || condition.status === "True");
    if (!news || reportedOtherwise.includes(type)) return [];
    const event = ownEvents[type]?.[problem ? "failing" : "well"] ?? "cluster.condition_changed";
    return { type: event, message, data: { condition: type, status: condition.status, reason } };
  });

const detectors = [becameReady, degraded, recovered, updateApplied, upgraded, updateFailed, reasonsChanged, fellAsleep];

/** The events that a change of status amounts to. */
export function transitions(before: ClusterRecord, after: ObservedStatus): Transition[] {
  return detectors.flatMap((detect) => detect(before, after) ?? []);
}
