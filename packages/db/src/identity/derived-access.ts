import type { DerivedAccess } from "@airfield/domain";
import { Prisma } from "../generated/client.ts";
import { Repository } from "../repository.ts";

/** The person or API key who made something or took it over, and the key that they used. */
export interface Maker {
  createdById: string;
  createdByName: string;
  createdWithId: string | null;
}

/** One key; or a person, in one organisation or in all. */
export type AccessSource = { keyId: string } | { userId: string; organizationId?: string };

export interface DerivedAccessRecord extends DerivedAccess {
  organizationId: string | null;
  clusterId: string | null;
  createdById: string;
}

export class DerivedAccessRepository extends Repository {
  /**
   * All that was made with the source, or with a key that was. Expired keys and kubeconfigs count, since their hooks
   * and open connections live on.
   */
  of(source: AccessSource): Promise<DerivedAccessRecord[]> {
    const now = this.clock.now();
    const direct =
      "keyId" in source
        ? Prisma.sql`made."madeWith" = ${source.keyId}`
        : Prisma.sql`made."createdById" = ${source.userId}
            ${source.organizationId === undefined ? Prisma.empty : Prisma.sql`AND made."organizationId" = ${source.organizationId}`}`;
    return this.client.$queryRaw`
      WITH RECURSIVE made (place, kind, id, name, role, "organizationId", "clusterId", "createdById", "madeWith")
      AS NOT MATERIALIZED (
        SELECT 1, CASE WHEN "userId" IS NULL THEN 'apiKey' ELSE 'token' END, id, name, role, "organizationId", NULL::text,
          coalesce("userId", "createdById"), "createdWithId"
        FROM "ApiKey"
        UNION ALL
        SELECT 2, 'invitation', id, email, role, "organizationId", NULL, "createdById", "createdWithId"
        FROM "Invitation" WHERE "expiresAt" > ${now}
        UNION ALL
        SELECT 3, 'hook', id, url, NULL, "organizationId", NULL, "createdById", "createdWithId" FROM "Hook"
        UNION ALL
        SELECT 4, 'joinToken', t.id, c.name, NULL, c."organizationId", c.id, t."actorId", t."keyId"
        FROM "JoinToken" t JOIN "Cluster" c ON c.id = t."clusterId" WHERE t."revokedAt" IS NULL AND t."expiresAt" > ${now}
        UNION ALL
        SELECT DISTINCT 5, 'kubeconfig', g."accessId", c.name, g.role, c."organizationId", c.id, g."actorId", g."keyId"
        FROM "KubeconfigGrant" g JOIN "Cluster" c ON c.id = g."clusterId" WHERE g."revokedAt" IS NULL
        UNION ALL
        SELECT DISTINCT 6, 'passwordLink', u.id, u.email, NULL, NULL, NULL, k."userId", k.id
        FROM "PasswordLink" l JOIN "User" u ON u.id = l."userId" JOIN "ApiKey" k ON k.id = l."createdWithId"
        WHERE l."expiresAt" > ${now}
      ), derived AS (
        SELECT made.* FROM made WHERE ${direct}
        UNION
        SELECT made.* FROM made JOIN derived ON made."madeWith" = derived.id AND derived.place = 1
      )
      SELECT kind, derived.id, name, role, o.slug AS org, "organizationId", "clusterId", "createdById", "madeWith"
      FROM derived LEFT JOIN "Organization" o ON o.id = "organizationId" ORDER BY place, name, derived.id`;
  }

  async handOver({ kind, id, clusterId }: DerivedAccessRecord, data: Maker): Promise<void> {
    const where = { id };
    if (kind === "hook") await this.client.hook.updateMany({ where, data });
    else if (kind === "invitation") await this.client.invitation.updateMany({ where, data });
    else if (clusterId === null) await this.client.apiKey.updateMany({ where, data });
    else {
      const maker = { actorId: data.createdById, createdBy: data.createdByName, keyId: data.createdWithId };
      await this.client.joinToken.updateMany({ where: { clusterId, id }, data: maker });
    }
  }

  /** The clusters for which one of these people or keys has had an admin's kubeconfig, as far back as they exist. */
  administeredClusters(actorIds: string[], organizationIds: string[]): Promise<{ org: string; name: string }[]> {
    return this.client.$queryRaw`
      WITH RECURSIVE history AS (
        SELECT action, "actorId", "targetId" FROM "AuditEntry"
        WHERE "organizationId" = ANY(${organizationIds})
          AND (action = 'apikey.create' OR action = 'cluster.issue_credential' AND details ->> 'role' = 'admin')
        GROUP BY 1, 2, 3
      ), actor (id) AS (
        SELECT unnest(${actorIds}::text[])
        UNION
        SELECT "targetId" FROM history JOIN actor ON actor.id = "actorId" WHERE action = 'apikey.create'
      )
      SELECT o.slug AS org, c.name FROM "Cluster" c JOIN "Organization" o ON o.id = c."organizationId"
      WHERE c."deletionRequestedAt" IS NULL
        AND c.id IN (SELECT "targetId" FROM history JOIN actor ON actor.id = "actorId")
      ORDER BY 1, 2`;
  }
}
