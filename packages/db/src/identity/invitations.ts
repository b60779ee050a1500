import { newId, type Page, type PageInput, type Role, toPage } from "@airfield/domain";
import { Repository } from "../repository.ts";
import type { Maker } from "./derived-access.ts";

export interface NewInvitation extends Maker {
  organizationId: string;
  email: string;
  role: Role;
  tokenHash: string;
  /** Of a second link, which only the mail holds. */
  mailedTokenHash: string | null;
  expiresAt: Date;
}

export interface InvitationRecord extends NewInvitation {
  id: string;
  createdAt: Date;
}

export class InvitationRepository extends Repository {
  /** Replaces an earlier invitation of the same address, and clears out expired ones. */
  async create(invitation: NewInvitation): Promise<InvitationRecord> {
    const { organizationId, email } = invitation;
    await this.client.invitation.deleteMany({
      where: { organizationId, OR: [{ email }, { expiresAt: { lte: this.clock.now() } }] },
    });
    return (await this.client.invitation.create({ data: { ...invitation, id: newId("i") } })) as InvitationRecord;
  }

  /** Only one that has not expired. */
  async find(
    filter: { email: string; organizationId?: string } | { id: string; organizationId: string },
  ): Promise<InvitationRecord | undefined> {
    const row = await this.client.invitation.findFirst({ where: { ...filter, expiresAt: { gt: this.clock.now() } } });
    return (row as InvitationRecord | null) ?? undefined;
  }

  /** By either of its links, and only one that has not expired. */
  async findByToken(tokenHash: string): Promise<InvitationRecord | undefined> {
    const where = { OR: [{ tokenHash }, { mailedTokenHash: tokenHash }], expiresAt: { gt: this.clock.now() } };
    return ((await this.client.invitation.findFirst({ where })) as InvitationRecord | null) ?? undefined;
  }

  async list(organizationId: string, { cursor, limit }: PageInput): Promise<Page<InvitationRecord>> {
    const rows = await this.client.invitation.findMany({
      where: { organizationId, email: { gt: cursor }, expiresAt: { gt: this.clock.now() } },
      orderBy: { email: "asc" },
      take: limit + 1,
    });
    return toPage(rows as InvitationRecord[], limit, ({ email }) => email);
  }

  count(organizationId: string): Promise<number> {
    return this.client.invitation.count({ where: { organizationId, expiresAt: { gt: this.clock.now() } } });
  }

  async remove(id: string): Promise<void> {
    await this.client.invitation.deleteMany({ where: { id } });
  }
}
