import { newId, type Page, type PageInput, toPage } from "@airfield/domain";
import { Repository } from "../repository.ts";

export interface NewUser {
  email: string;
  name: string;
  emailVerified: boolean;
  operator: boolean;
}

export interface UserRecord extends NewUser {
  id: string;
  createdAt: Date;
}

/** better-auth's name for the account that holds a password. */
const passwordProvider = "credential";

export class UserRepository extends Repository {
  /** Undefined when the address is taken. */
  async create(user: NewUser): Promise<UserRecord | undefined> {
    const data = [{ ...user, id: newId("u") }];
    return (await this.client.user.createManyAndReturn({ data, skipDuplicates: true }))[0];
  }

  async find(filter: { id: string } | { email: string }): Promise<UserRecord | undefined> {
    return (await this.client.user.findUnique({ where: filter })) ?? undefined;
  }

  /** Holds the row until the transaction ends. Take this before any organisation's lock. */
  async lock(id: string): Promise<UserRecord | undefined> {
    await this.client.$queryRaw`SELECT id FROM "User" WHERE id = ${id} FOR NO KEY UPDATE`;
    return this.find({ id });
  }

  /** Those who ask take turns until their transaction ends, also while there is no operator yet. */
  async lockFirstOperator(): Promise<UserRecord | undefined> {
    await this.client.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('airfield first operator'))`;
    return (
      (await this.client.user.findFirst({ where: { operator: true }, orderBy: { createdAt: "asc" } })) ?? undefined
    );
  }

  async list({ cursor, limit }: PageInput): Promise<Page<UserRecord>> {
    const where = { email: { gt: cursor } };
    const rows = await this.client.user.findMany({ where, orderBy: { email: "asc" }, take: limit + 1 });
    return toPage(rows, limit, ({ email }) => email);
  }

  update(id: string, change: Partial<NewUser>): Promise<UserRecord> {
    return this.client.user.update({ where: { id }, data: change });
  }

  async signInMethods(userId: string): Promise<("password" | "oidc")[]> {
    const accounts = await this.client.account.findMany({ where: { userId }, select: { providerId: true } });
    return [...new Set(accounts.map(({ providerId }) => (providerId === passwordProvider ? "password" : "oidc")))];
  }

  async passwordHash(userId: string): Promise<string | undefined> {
    const account = await this.client.account.findFirst({ where: { userId, providerId: passwordProvider } });
    return account?.password ?? undefined;
  }

  async setPasswordHash(userId: string, password: string): Promise<void> {
    const key = { providerId: passwordProvider, accountId: userId };
    await this.client.account.upsert({
      where: { providerId_accountId: key },
      create: { ...key, id: newId("w"), userId, password },
      update: { password },
    });
  }
}
