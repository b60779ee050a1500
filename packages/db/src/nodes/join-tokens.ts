import type { JoinPurpose } from "@airfield/domain";
import { RevocationRepository } from "../clusters/revocations.ts";
import { Repository } from "../repository.ts";

export interface JoinTokenKey {
  clusterId: string;
  id: string;
}

export interface NewJoinToken extends JoinTokenKey {
  organizationId: string;
  purpose: JoinPurpose;
  sealedSecret: string | null;
  endpoint: string;
  authorityIds: string[];
  actorId: string;
  keyId: string | null;
  createdBy: string;
  expiresAt: Date;
}

export interface JoinTokenRecord extends NewJoinToken {
  createdAt: Date;
  revokedAt: Date | null;
  withdrawnAt: Date | null;
}

export type JoinTokenFilter = Partial<JoinTokenKey> & { actorId?: string; keyId?: string; organizationId?: string };

export class JoinTokenRepository extends Repository {
  async create(token: NewJoinToken): Promise<void> {
    await this.client.joinToken.create({ data: token });
  }

  async find({ clusterId, id }: JoinTokenKey): Promise<JoinTokenRecord | undefined> {
    const row = await this.client.joinToken.findFirst({ where: { clusterId, id } });
    return (row as JoinTokenRecord | null) ?? undefined;
  }

  /** Newest first. */
  async ofCluster(clusterId: string): Promise<JoinTokenRecord[]> {
    const rows = await this.client.joinToken.findMany({ where: { clusterId }, orderBy: { createdAt: "desc" } });
    return rows as JoinTokenRecord[];
  }

  async forgetSecret({ clusterId, id }: JoinTokenKey): Promise<void> {
    await this.client.joinToken.updateMany({ where: { clusterId, id }, data: { sealedSecret: null } });
  }

  /** Returns how many were active. A worker then removes them from their clusters. */
  async revoke(filter: JoinTokenFilter): Promise<number> {
    const now = this.clock.now();
    const rows = await this.client.joinToken.updateManyAndReturn({
      where: { ...filter, revokedAt: null, expiresAt: { gt: now } },
      data: { revokedAt: now, sealedSecret: null },
    });
    await new RevocationRepository({ client: this.client, clock: this.clock }).add(
      rows.map(({ clusterId, id, actorId }) => ({ clusterId, kind: "joinToken", subject: id, holderId: actorId })),
    );
    return rows.length;
  }

  /** Revoked, and possibly still accepted by their clusters. */
  awaitingWithdrawal(now: Date): Promise<JoinTokenKey[]> {
    return this.client.joinToken.findMany({
      where: { revokedAt: { not: null }, withdrawnAt: null, expiresAt: { gt: now } },
      select: { clusterId: true, id: true },
    });
  }

  async markWithdrawn({ clusterId, id }: JoinTokenKey): Promise<void> {
    await this.client.joinToken.updateMany({
      where: { clusterId, id, withdrawnAt: null },
      data: { withdrawnAt: this.clock.now() },
    });
  }

  async removeExpired(before: Date): Promise<void> {
    await this.client.joinToken.deleteMany({ where: { expiresAt: { lt: before } } });
  }
}
