import type { AuditedAction, ClusterRecord } from "@airfield/db";
import type { JsonObject } from "@airfield/domain";
import { noteCluster } from "@airfield/log";

export function clusterAction(
  cluster: Pick<ClusterRecord, "id" | "name" | "organizationId">,
  action: string,
  details?: JsonObject,
): AuditedAction {
  const { organizationId, id, name } = cluster;
  noteCluster(id);
  return { organizationId, action, target: { kind: "cluster", id, name }, details };
}
