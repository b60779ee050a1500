import type { JsonObject } from "@airfield/domain";
import { conditionOf, listAt, numberAt, textAt, valueAt } from "../status.ts";
import { awaiting, awaitingNodes, healthy, type Rule, unhealthy, unobserved, type Verdict } from "./verdict.ts";

const replicasOf = (live: JsonObject): number => numberAt(live, "spec.replicas", 1);
const updatesOnDelete = (live: JsonObject): boolean => textAt(live, "spec.updateStrategy.type") === "OnDelete";

function tooFew(live: JsonObject, field: string, wanted: number, what: string): Verdict | undefined {
  const count = numberAt(live, `status.${field}`);
  const cause = conditionOf(live, "ReplicaFailure", "True");
  return count < wanted ? awaiting(`its pods: ${count} of ${wanted} ${what}`, { cause }) : undefined;
}

function tooMany(live: JsonObject): Verdict | undefined {
  const extra = numberAt(live, "status.replicas") - replicasOf(live);
  return extra > 0 ? awaiting(`${extra} old ${extra === 1 ? "pod" : "pods"} to be replaced or to end`) : undefined;
}

// Before all else, so that a cluster without nodes has one lasting answer, whatever its controllers make of the wait.
const withoutNodes: Rule = (live, nodes) => (nodes.count === 0 && replicasOf(live) > 0 ? awaitingNodes : undefined);

const rollout: Rule = (live, nodes) => {
  const lag =
    tooFew(live, "updatedReplicas", replicasOf(live), "are up to date") ??
    tooMany(live) ??
    tooFew(live, "availableReplicas", replicasOf(live), "are available");
  if (lag === undefined) return undefined;
  if (valueAt(live, "spec.paused") === true) return awaiting("its rollout to be resumed", { patienceMs: Infinity });
  const progress = conditionOf(live, "Progressing");
  const exceeded = progress?.reason === "ProgressDeadlineExceeded";
  // A deadline that passed before the first node came says nothing about the pods.
  const excused = exceeded && nodes.firstAt !== null && Date.parse(progress.updatedAt) < Date.parse(nodes.firstAt);
  if (exceeded && !excused) return unhealthy(`Its progress deadline has passed. ${lag.message}`, lag.cause);
  // Kubernetes keeps the deadline only during a rollout, and not for pods that fail after it.
  const untimed = excused || progress?.reason === "NewReplicaSetAvailable";
  return { ...lag, patienceMs: untimed ? numberAt(live, "spec.progressDeadlineSeconds", 600) * 1000 : Infinity };
};

const orderedPods: Rule = (live) => {
  const toUpdate = replicasOf(live) - numberAt(live, "spec.updateStrategy.rollingUpdate.partition");
  return (
    tooFew(live, "updatedReplicas", updatesOnDelete(live) ? 0 : toUpdate, "are up to date") ??
    tooFew(live, "availableReplicas", replicasOf(live), "are available") ??
    tooMany(live)
  );
};

const daemonWithoutNodes: Rule = (_, nodes) =>
  nodes.count === 0 ? { state: "healthy", message: "The cluster has no nodes, so it runs no pod yet." } : undefined;

const daemonPods: Rule = (live) => {
  const wanted = numberAt(live, "status.desiredNumberScheduled");
  return (
    tooFew(live, "updatedNumberScheduled", updatesOnDelete(live) ? 0 : wanted, "are up to date") ??
    tooFew(live, "numberAvailable", wanted, "are available")
  );
};

const replicatedPods: Rule = (live) =>
  tooFew(live, "availableReplicas", replicasOf(live), "are available") ?? tooMany(live);

const jobOutcome: Rule = (live) => {
  const failure = conditionOf(live, "Failed", "True");
  if (failure) return unhealthy("It has failed.", failure);
  if (conditionOf(live, "Complete", "True")) return healthy;
  return valueAt(live, "spec.suspend") === true ? { state: "healthy", message: "It is suspended." } : undefined;
};

const unfinished = (): Verdict => awaiting("it to finish", { patienceMs: Infinity });

const podOutcome: Rule = (live) => {
  const phase = textAt(live, "status.phase");
  return phase === "Succeeded" ? healthy : phase === "Failed" ? unhealthy("It has failed.") : undefined;
};

const containers: Rule = (live) => {
  const statuses = [...listAt(live, "status.initContainerStatuses"), ...listAt(live, "status.containerStatuses")];
  const reasons = statuses.map((each) => textAt(each, "state.waiting.reason")).filter((each) => /^\w+$/.test(each));
  if (reasons.includes("CrashLoopBackOff")) return unhealthy("A container keeps crashing.");
  if (reasons.length > 0) return awaiting(`a container to start (${reasons[0]})`);
  const cause = conditionOf(live, "PodScheduled", "False");
  if (cause) return awaiting("a node that fits it", { cause });
  if (["Never", "OnFailure"].includes(textAt(live, "spec.restartPolicy"))) return unfinished();
  return conditionOf(live, "Ready", "True") ? undefined : awaiting("it to be ready");
};

/** By `Kind.group`. */
export const workloadRules: Record<string, readonly Rule[]> = {
  "Deployment.apps": [withoutNodes, unobserved, rollout],
  "StatefulSet.apps": [withoutNodes, unobserved, orderedPods],
  "DaemonSet.apps": [daemonWithoutNodes, unobserved, daemonPods],
  "ReplicaSet.apps": [withoutNodes, unobserved, replicatedPods],
  "ReplicationController.": [withoutNodes, unobserved, replicatedPods],
  "Job.batch": [jobOutcome, withoutNodes, unfinished],
  "Pod.": [podOutcome, withoutNodes, containers],
};
