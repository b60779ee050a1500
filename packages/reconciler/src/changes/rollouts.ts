import type { AuditedAction, ClusterRecord, RolloutRecord, RolloutTargetRecord } from "@airfield/db";
import { type JsonObject, minorsBetween, rolloutGoal } from "@airfield/domain";

export type Goal = Pick<RolloutRecord, "version" | "templateRevision">;

export function rolloutAction(rollout: RolloutRecord, action: string, details?: JsonObject): AuditedAction {
  const target = { kind: "rollout", id: rollout.id, name: rolloutGoal(rollout) };
  return { organizationId: null, action, target, details };
}

export function isBehind({ version, templateRevision }: Goal, cluster: ClusterRecord): boolean {
  if (version === null) return cluster.templateRevision < (templateRevision ?? 0);
  return minorsBetween(cluster.status.version ?? cluster.spec.version, version) > 0;
}

type Progress = Pick<RolloutTargetRecord, "state" | "message" | "wave" | "generation" | "startedAt" | "finishedAt">;

/** A failed target's new start. One that has the goal but not its health must still come through, and soak. */
export function retried(
  goal: Goal,
  target: RolloutTargetRecord,
  cluster: ClusterRecord | undefined,
  now: Date,
): Progress {
  const open = { message: "", finishedAt: null };
  return cluster === undefined || isBehind(goal, cluster)
    ? { ...open, state: "pending", wave: null, generation: null, startedAt: null }
    : { ...open, state: "updating", wave: target.wave, generation: target.generation, startedAt: now };
}
