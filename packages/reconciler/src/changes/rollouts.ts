import type { AuditedAction, ClusterRecord, Repositories, RolloutRecord, RolloutTargetRecord } from "@airfield/db";
import {
  type ClusterSpec,
  inMaintenanceWindow,
  isRolledBack,
  type JsonObject,
  minorsBetween,
  type Phase,
  rolloutGoal,
} from "@airfield/domain";
import { admitChange } from "./admit-quota.ts";
import { admitVersion, type Inspection, refuseBadSettings } from "./admit-spec.ts";

export type Goal = Pick<RolloutRecord, "version" | "templateRevision">;
export type TargetState = Pick<RolloutTargetRecord, "state" | "message">;

export function rolloutAction(rollout: RolloutRecord, action: string, details?: JsonObject): AuditedAction {
  const target = { kind: "rollout", id: rollout.id, name: rolloutGoal(rollout) };
  return { organizationId: null, action, target, details };
}

export function isBehind({ version, templateRevision }: Goal, cluster: ClusterRecord): boolean {
  if (version === null) return cluster.templateRevision < (templateRevision ?? 0);
  return minorsBetween(cluster.status.version ?? cluster.spec.version, version) > 0;
}

/** A canary is never passed over, since the others would then go untried. It fails, which halts the rollout. */
export function passOver({ canary }: Pick<RolloutTargetRecord, "canary">, why: string): TargetState {
  return canary
    ? { state: "failed", message: `It is a canary, and could not go first. ${why}` }
    : { state: "skipped", message: why };
}

/** Where a target stands that has not started. A pending one with no message may start. */
export function judgePending(
  goal: Goal,
  target: RolloutTargetRecord,
  cluster: ClusterRecord,
  phase: Phase,
  now: Date,
): TargetState {
  const there = !isBehind(goal, cluster);
  if (there && !target.canary) return { state: "skipped", message: "It is there already." };
  if (phase === "Provisioning" || phase === "Updating")
    return { state: "pending", message: "Waiting for another change to end." };
  if (phase !== "Ready") return passOver(target, `It was ${phase} before its turn.`);
  // A canary that its owner took there is still watched for the soak.
  if (there) return { state: "done", message: "It is there already." };
  if (isRolledBack(cluster))
    return passOver(target, "Its last change was rolled back, and a rollout would try that again.");
  const open = inMaintenanceWindow(cluster.spec, now);
  return { state: "pending", message: open ? "" : "Waiting for its maintenance window." };
}

/** The checks that an owner's upgrade would meet, and never by force. Returns the new spec. */
export async function admitGoal(
  store: Repositories,
  cluster: ClusterRecord,
  version: string,
  inspection: Inspection | undefined,
): Promise<ClusterSpec> {
  const spec = { ...cluster.spec, version };
  const life = await store.clusters.lifeOf(cluster);
  admitVersion(life, spec, inspection, false);
  refuseBadSettings(spec);
  await admitChange(store, life, spec);
  return spec;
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
