import { Repository } from "../repository.ts";

export interface PasswordLinkRecord {
  tokenHash: string;
  userId: string;
  /** Sent only by mail, so that using it proves the address. */
  mailed: boolean;
  /** The operator's token that asked for it. */
  createdWithId: string | null;
  expiresAt: Date;
}

export class PasswordLinkRepository extends Repository {
  async create(link: PasswordLinkRecord): Promise<void> {
    await this.client.passwordLink.deleteMany({ where: { userId: link.userId, expiresAt: { lte: this.clock.now() } } });
    await this.client.passwordLink.create({ data: link });
  }

  async findValid(tokenHash: string): Promise<PasswordLinkRecord | undefined> {
    const where = { tokenHash, expiresAt: { gt: this.clock.now() } };
    return (await this.client.passwordLink.findFirst({ where })) ?? undefined;
  }

  countMailed(userId: string): Promise<number> {
    return this.client.passwordLink.count({ where: { userId, mailed: true, expiresAt: { gt: this.clock.now() } } });
  }

  async removeCreatedWith(createdWithId: string): Promise<void> {
    await this.client.passwordLink.deleteMany({ where: { createdWithId } });
  }

  async removeAll(userId: string): Promise<void> {
    await this.client.passwordLink.deleteMany({ where: { userId } });
  }
}
