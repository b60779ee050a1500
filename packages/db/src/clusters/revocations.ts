import {
  addSeconds,
  joinTokenMemorySeconds,
  newId,
  type ObservedStatus,
  type Page,
  type PageInput,
  parseTimeCursor,
  type RevocationKind,
  type RevocationState,
  timeCursor,
  toPage,
} from "@airfield/domain";
import { readWhole } from "../read-whole.ts";
import { Repository } from "../repository.ts";

export interface NewRevocation {
  clusterId: string;
  kind: RevocationKind;
  subject: string;
  holderId?: string | null;
  accessIds?: string[];
  generation?: number | null;
}

export interface RevocationRecord extends Required<NewRevocation> {
  id: string;
  requestedAt: Date;
  cutAt: Date | null;
  inForceAt: Date | null;
}

export interface ListedRevocation extends RevocationRecord {
  cluster: { name: string; status: ObservedStatus; organization: { slug: string } };
}

export interface RevocationFilter {
  organizationId?: string;
  holderId?: string;
  cluster?: string | undefined;
  state?: RevocationState | undefined;
}

/** What a cluster's API servers have to enforce. */
export interface ClusterRevocations {
  /** Those that need a cut, oldest first. */
  pending: RevocationRecord[];
  /** Revoked, and not yet forgotten by the cluster. */
  joinTokenIds: string[];
  /** When they last began to be replaced, to end open connections. */
  cutAt: Date | null;
}

export class RevocationRepository extends Repository {
  async add(revocations: readonly NewRevocation[]): Promise<void> {
    const requestedAt = this.clock.now();
    const data = revocations.map((each) => ({ accessIds: [], ...each, id: newId("r"), requestedAt }));
    await this.client.revocation.createMany({ data });
  }

  /** Leaves out an allow-list that is newer than the generation which the caller has read. */
  async ofCluster({ id: clusterId, generation }: { id: string; generation: number }): Promise<ClusterRevocations> {
    const [rows, { _max }] = await Promise.all([
      this.client.revocation.findMany({
        where: { clusterId, inForceAt: null, OR: [{ generation: null }, { generation: { lte: generation } }] },
        orderBy: { requestedAt: "asc" },
      }),
      this.client.revocation.aggregate({ where: { clusterId }, _max: { cutAt: true } }),
    ]);
    const pending = rows.filter(({ kind }) => kind !== "joinToken") as RevocationRecord[];
    const joinTokenIds = rows.flatMap(({ kind, subject }) => (kind === "joinToken" ? subject : []));
    return { pending, joinTokenIds, cutAt: _max.cutAt };
  }

  /** By cluster, a time from before which no connection is left. */
  async finishedCuts(clusterIds: string[]): Promise<Map<string, Date | null>> {
    const groups = await this.client.revocation.groupBy({
      by: ["clusterId"],
      where: { clusterId: { in: clusterIds }, inForceAt: { not: null } },
      _max: { cutAt: true },
    });
    return new Map(groups.map(({ clusterId, _max }) => [clusterId, _max.cutAt]));
  }

  async markCut(where: { id: { in: string[] } } | { kind: RevocationKind }): Promise<void> {
    await this.client.revocation.updateMany({
      where: { ...where, inForceAt: null },
      data: { cutAt: this.clock.now() },
    });
  }

  async markInForce(where: { id: { in: string[] } } | { clusterId: string }): Promise<void> {
    await this.client.revocation.updateMany({
      where: { ...where, inForceAt: null },
      data: { inForceAt: this.clock.now() },
    });
  }

  /** Newest first. */
  async list(
    { organizationId, holderId, cluster, state }: RevocationFilter,
    page: PageInput,
  ): Promise<Page<ListedRevocation>> {
    const after = parseTimeCursor(page.cursor);
    const rows = await readWhole(() =>
      this.client.revocation.findMany({
        where: {
          holderId,
          cluster: { organizationId, name: cluster },
          inForceAt: state && (state === "pending" ? null : { not: null }),
          OR: after && [{ requestedAt: { lt: after.time } }, { requestedAt: after.time, id: { lt: after.id } }],
        },
        orderBy: [{ requestedAt: "desc" }, { id: "desc" }],
        take: page.limit + 1,
        include: { cluster: { select: { name: true, status: true, organization: { select: { slug: true } } } } },
      }),
    );
    return toPage(rows as ListedRevocation[], page.limit, ({ requestedAt, id }) => timeCursor(requestedAt, id));
  }

  /** A join token ends once API servers have forgotten it, after it left its cluster or else ran out. Gives those clusters. */
  async settleJoinTokens(): Promise<string[]> {
    const now = this.clock.now();
    const rows = await this.client.$queryRaw<{ clusterId: string }[]>`
      UPDATE "Revocation" r SET "inForceAt" = ${now} WHERE "inForceAt" IS NULL AND kind = 'joinToken' AND NOT EXISTS (
        SELECT FROM "JoinToken" t WHERE t."clusterId" = r."clusterId" AND t.id = r.subject
          AND least(t."withdrawnAt", t."expiresAt") > ${addSeconds(now, -joinTokenMemorySeconds)})
      RETURNING r."clusterId"`;
    return rows.map(({ clusterId }) => clusterId);
  }

  /** Keeps each cluster's latest cut: without it, its API servers would be replaced again. */
  async removeBefore(time: Date): Promise<void> {
    await this.client.$executeRaw`
      DELETE FROM "Revocation" r WHERE "inForceAt" < ${time}
        AND ("cutAt" IS NULL OR EXISTS (SELECT FROM "Revocation" WHERE "clusterId" = r."clusterId" AND "cutAt" > r."cutAt"))`;
  }
}
