import { type KubeconfigRole, newId } from "@airfield/domain";
import { Repository } from "../repository.ts";

export interface NewGrant {
  clusterId: string;
  actorId: string;
  keyId: string | null;
  username: string;
  role: KubeconfigRole;
  publicKey: string;
  expiresAt: Date;
}

export interface GrantRecord extends NewGrant {
  id: string;
  accessId: string;
  revokedAt: Date | null;
}

export class GrantRepository extends Repository {
  async create(grant: NewGrant): Promise<GrantRecord> {
    const { clusterId, actorId, keyId, role } = grant;
    // One access id for all of an actor's grants keeps the deny list as short as the list of removed people.
    const earlier = await this.client.kubeconfigGrant.findFirst({
      where: { clusterId, actorId, keyId, role, revokedAt: null, expiresAt: { gt: this.clock.now() } },
    });
    const data = { ...grant, id: newId("g"), accessId: earlier?.accessId ?? newId("a") };
    return (await this.client.kubeconfigGrant.create({ data })) as GrantRecord;
  }

  async find(id: string): Promise<GrantRecord | undefined> {
    return ((await this.client.kubeconfigGrant.findUnique({ where: { id } })) as GrantRecord | null) ?? undefined;
  }

  /** Returns the ids of the clusters concerned, which the caller must wake. */
  async revoke(filter: {
    actorId: string;
    keyId?: string;
    organizationId?: string;
    role?: KubeconfigRole;
  }): Promise<string[]> {
    const { organizationId, ...own } = filter;
    const now = this.clock.now();
    const rows = await this.client.kubeconfigGrant.updateManyAndReturn({
      where: { ...own, cluster: { organizationId }, revokedAt: null, expiresAt: { gt: now } },
      data: { revokedAt: now },
      select: { clusterId: true },
    });
    return [...new Set(rows.map(({ clusterId }) => clusterId))];
  }

  async revokedAccessIds(clusterId: string, now: Date): Promise<string[]> {
    const groups = await this.client.kubeconfigGrant.groupBy({
      by: ["accessId"],
      where: { clusterId, revokedAt: { not: null }, expiresAt: { gt: now } },
      orderBy: { accessId: "asc" },
    });
    return groups.map(({ accessId }) => accessId);
  }

  async removeExpired(before: Date): Promise<void> {
    await this.client.kubeconfigGrant.deleteMany({ where: { expiresAt: { lt: before } } });
  }
}
