import { type Page, type PageInput, type Role, toPage } from "@airfield/domain";
import { readWhole } from "../read-whole.ts";
import { Repository } from "../repository.ts";
import type { OrganizationRecord } from "./organizations.ts";
import type { UserRecord } from "./users.ts";

export interface MemberRecord {
  organizationId: string;
  user: UserRecord;
  role: Role;
  createdAt: Date;
}

export interface Membership {
  organization: OrganizationRecord;
  role: Role;
  unconfirmed?: boolean;
}

export class MemberRepository extends Repository {
  async add(organizationId: string, userId: string, role: Role): Promise<void> {
    await this.client.member.create({ data: { organizationId, userId, role } });
  }

  async membership(userId: string, slug: string): Promise<Membership | undefined> {
    const rows = await this.client.$queryRaw<(OrganizationRecord & { role: Role; unconfirmed: boolean })[]>`
      SELECT o.*, m.role, m.unconfirmed FROM "Organization" o JOIN "Member" m ON m."organizationId" = o.id
      WHERE o.slug = ${slug} AND m."userId" = ${userId}`;
    return rows.map(({ role, unconfirmed, ...organization }) => ({ organization, role, unconfirmed }))[0];
  }

  /** Until the transaction ends, this membership can be neither changed nor removed by another. */
  async hold(userId: string, slug: string): Promise<void> {
    await this.client.$queryRaw`
      SELECT m.role FROM "Organization" o JOIN "Member" m ON m."organizationId" = o.id
      WHERE o.slug = ${slug} AND m."userId" = ${userId} FOR SHARE OF m`;
  }

  async ofUser(userId: string): Promise<Membership[]> {
    const rows = await readWhole(() =>
      this.client.member.findMany({
        where: { userId },
        select: { organization: true, role: true, unconfirmed: true },
        orderBy: { organization: { slug: "asc" } },
      }),
    );
    return rows as Membership[];
  }

  async find(organizationId: string, idOrEmail: string): Promise<MemberRecord | undefined> {
    const row = await this.client.member.findFirst({
      where: { organizationId, user: { OR: [{ id: idOrEmail }, { email: idOrEmail.toLowerCase() }] } },
      include: { user: true },
    });
    return (row as MemberRecord | null) ?? undefined;
  }

  async list(organizationId: string, { cursor, limit }: PageInput): Promise<Page<MemberRecord>> {
    const rows = await this.client.member.findMany({
      where: { organizationId, user: { email: { gt: cursor } } },
      include: { user: true },
      orderBy: { user: { email: "asc" } },
      take: limit + 1,
    });
    return toPage(rows as MemberRecord[], limit, ({ user }) => user.email);
  }

  countOwners(organizationId: string): Promise<number> {
    return this.client.member.count({ where: { organizationId, role: "owner" } });
  }

  async setRole(organizationId: string, userId: string, role: Role): Promise<void> {
    await this.client.member.updateMany({ where: { organizationId, userId }, data: { role } });
  }

  async remove(organizationId: string, userId: string): Promise<void> {
    await this.client.member.deleteMany({ where: { organizationId, userId } });
  }
}
