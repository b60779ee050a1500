import { newId, type Page, type PageInput, type Role, toPage } from "@airfield/domain";
import { Repository } from "../repository.ts";
import type { Maker } from "./derived-access.ts";

export type KeyOwner = { organizationId: string } | { userId: string };

export interface ApiKeyRecord extends Maker {
  id: string;
  name: string;
  start: string;
  /** With `role`, for an organisation's key. */
  organizationId: string | null;
  role: Role | null;
  /** For a personal token. */
  userId: string | null;
  expiresAt: Date | null;
  lastUsedAt: Date | null;
  unconfirmed: boolean;
  createdAt: Date;
}

export type NewApiKey = Pick<ApiKeyRecord, "name" | "start" | "createdById" | "createdByName" | "expiresAt"> & {
  tokenHash: string;
  createdWithId?: string | null;
} & ({ organizationId: string; role: Role } | { userId: string });

function unexpired(now: Date): { OR: [{ expiresAt: null }, { expiresAt: { gt: Date } }] } {
  return { OR: [{ expiresAt: null }, { expiresAt: { gt: now } }] };
}

export class ApiKeyRepository extends Repository {
  async create(key: NewApiKey): Promise<ApiKeyRecord> {
    return (await this.client.apiKey.create({ data: { ...key, id: newId("k") } })) as ApiKeyRecord;
  }

  /** Only one that has not expired. */
  async findValid(filter: { id: string } | { tokenHash: string }): Promise<ApiKeyRecord | undefined> {
    const row = await this.client.apiKey.findFirst({ where: { ...filter, ...unexpired(this.clock.now()) } });
    return (row as ApiKeyRecord | null) ?? undefined;
  }

  /** Until the transaction ends, the key cannot be removed by another. */
  async hold(id: string): Promise<void> {
    await this.client.$queryRaw`SELECT id FROM "ApiKey" WHERE id = ${id} FOR KEY SHARE`;
  }

  async all(filter: KeyOwner & { id?: string; name?: string }): Promise<ApiKeyRecord[]> {
    return (await this.client.apiKey.findMany({ where: filter, orderBy: { id: "asc" } })) as ApiKeyRecord[];
  }

  async list(owner: KeyOwner, { cursor, limit }: PageInput): Promise<Page<ApiKeyRecord>> {
    // Names repeat, so the cursor is the id and the name of the last key.
    const [id = "", name = ""] = cursor?.split("/") ?? [];
    const rows = await this.client.apiKey.findMany({
      where: { ...owner, OR: [{ name: { gt: name } }, { name, id: { gt: id } }] },
      orderBy: [{ name: "asc" }, { id: "asc" }],
      take: limit + 1,
    });
    return toPage(rows as ApiKeyRecord[], limit, (last) => `${last.id}/${last.name}`);
  }

  countValid(owner: KeyOwner): Promise<number> {
    return this.client.apiKey.count({ where: { ...owner, ...unexpired(this.clock.now()) } });
  }

  /** Does nothing where a use later than `unlessAfter` is noted already. */
  async noteUse(id: string, unlessAfter: Date): Promise<void> {
    await this.client.apiKey.updateMany({
      where: { id, OR: [{ lastUsedAt: null }, { lastUsedAt: { lte: unlessAfter } }] },
      data: { lastUsedAt: this.clock.now() },
    });
  }

  async remove(id: string): Promise<void> {
    await this.client.apiKey.deleteMany({ where: { id } });
  }
}
