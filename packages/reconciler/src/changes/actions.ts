import type { AuditedAction, ClusterRecord, OrganizationRecord } from "@airfield/db";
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

export function organizationAction({ id, slug }: Pick<OrganizationRecord, "id" | "slug">, verb: string): AuditedAction {
  return { organizationId: id, action: `organization.${verb}`, target: { kind: "organization", id, name: slug } };
}
