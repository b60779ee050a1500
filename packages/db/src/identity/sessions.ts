import { Repository } from "../repository.ts";

export interface SessionRecord {
  id: string;
  ipAddress: string | null;
  userAgent: string | null;
  expiresAt: Date;
  createdAt: Date;
}

export class SessionRepository extends Repository {
  /** Undefined once it has ended. */
  async validUntil(id: string): Promise<Date | undefined> {
    const where = { id, expiresAt: { gt: new Date() } };
    return (await this.client.session.findFirst({ where, select: { expiresAt: true } }))?.expiresAt;
  }

  /** Newest first. */
  ofUser(userId: string): Promise<SessionRecord[]> {
    return this.client.session.findMany({
      where: { userId, expiresAt: { gt: new Date() } },
      omit: { token: true },
      orderBy: { createdAt: "desc" },
    });
  }

  /** Says whether the user had such a session. */
  async remove(userId: string, id: string): Promise<boolean> {
    return (await this.client.session.deleteMany({ where: { userId, id } })).count > 0;
  }

  async removeAll(userId: string, exceptId?: string): Promise<void> {
    await this.client.session.deleteMany({ where: { userId, id: { not: exceptId } } });
  }

  async removeExpired(userId: string): Promise<void> {
    await this.client.session.deleteMany({ where: { userId, expiresAt: { lte: new Date() } } });
  }
}
