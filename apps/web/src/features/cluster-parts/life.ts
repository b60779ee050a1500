import type { ClusterStatus, ClusterView, Life } from "@airfield/domain";

export function isRecovering({ steps }: ClusterStatus): boolean {
  return steps.some(({ name, state }) => name === "recover" && state !== "done");
}

/** What the API's rules go by, as far as a cluster's view tells it. Of its times, only whether they are set counts. */
export function lifeSeen(cluster: ClusterView, organizationName: string, suspension: Life["suspension"]): Life {
  const { status } = cluster;
  const sometime = (happened: boolean): Date | null => (happened ? new Date(cluster.createdAt) : null);
  return {
    ...cluster,
    organizationName,
    suspension,
    firstReadyAt: sometime(status.version !== null),
    asleepSince: sometime(status.sleep.state === "asleep" || status.sleep.state === "fallingAsleep"),
    deletionRequestedAt: sometime(status.deletion !== null),
    upgrade: status.upgrade,
    rotation: status.rotation,
    transfer: status.transfer,
    window: isRecovering(status) ? {} : null,
  };
}
