import type { CataloguePolicy, Offer, ShippedChart } from "@airfield/domain";
import { chosen } from "../apply/conditions.ts";
import type { SetReport } from "../apply/index.ts";
import { Repository } from "../repository.ts";

export interface CatalogueEntryFields {
  title: string;
  description: string;
  policy: CataloguePolicy;
  bundleId: string | null;
  fetchAt: Date | null;
  fetchAttempts: number;
  fetchError: string | null;
}

export interface CatalogueEntryRecord extends CatalogueEntryFields {
  name: string;
  cni: boolean;
  shipped: ShippedChart | null;
}

export interface EntryUser {
  entry: string;
  id: string;
  /** ORG/NAME */
  name: string;
  version: string | null;
  report: SetReport | null;
}

export class CatalogueRepository extends Repository {
  all(): Promise<CatalogueEntryRecord[]> {
    return this.client.$queryRaw`SELECT * FROM "CatalogueEntry" ORDER BY name COLLATE "C"`;
  }

  async find(name: string): Promise<CatalogueEntryRecord | undefined> {
    return ((await this.client.catalogueEntry.findUnique({ where: { name } })) as CatalogueEntryRecord) ?? undefined;
  }

  /** Keeps the catalogue as it is read until the transaction ends. Any number may hold it at once. */
  hold(): Promise<Offer[]> {
    return this.client
      .$queryRaw`SELECT name, cni, policy FROM "CatalogueEntry" ORDER BY name COLLATE "C" FOR KEY SHARE`;
  }

  /** Waits for all who hold it, so that the clusters which use an entry are known. Plain reads go on. */
  async lock(): Promise<void> {
    await this.client.$executeRaw`LOCK TABLE "CatalogueEntry" IN EXCLUSIVE MODE`;
  }

  async insert(data: Pick<CatalogueEntryRecord, "name" | "title" | "description" | "cni" | "policy">): Promise<void> {
    await this.client.catalogueEntry.create({ data, select: { name: true } });
  }

  async update(name: string, data: Partial<CatalogueEntryFields>): Promise<void> {
    await this.client.catalogueEntry.updateMany({ where: { name }, data });
  }

  async remove(name: string): Promise<void> {
    await this.client.catalogueEntry.deleteMany({ where: { name } });
  }

  /** The clusters that one entry, or each, belongs in. */
  users(name?: string): Promise<EntryUser[]> {
    return this.client.$queryRaw`
      SELECT e.name AS entry, c.id, o.slug || '/' || c.name AS name, c.status ->> 'version' AS version,
        (SELECT s FROM "ApplyJob" j, jsonb_array_elements(j.sets) s
          WHERE j."clusterId" = c.id AND s ->> 'name' = 'catalogue/' || e.name) AS report
      FROM "CatalogueEntry" e, "Cluster" c JOIN "Organization" o ON o.id = c."organizationId"
      WHERE e.name = coalesce(${name ?? null}, e.name) AND ${chosen} AND c."deletionRequestedAt" IS NULL
      ORDER BY o.slug COLLATE "C", c.name COLLATE "C"`;
  }

  /** For those of the entries that only name their chart, and are not being fetched already. */
  async requestFetch(names: string[]): Promise<void> {
    await this.client.$executeRaw`
      UPDATE "CatalogueEntry" SET "fetchAt" = ${this.now}, "fetchAttempts" = 0, "fetchError" = NULL
      WHERE name = ANY(${names}::text[]) AND "bundleId" IS NULL AND "fetchAt" IS NULL`;
  }

  async dueFetches(): Promise<string[]> {
    const rows = await this.client.$queryRaw<{ name: string }[]>`
      SELECT name FROM "CatalogueEntry" WHERE "fetchAt" <= ${this.now}`;
    return rows.map(({ name }) => name);
  }

  /** One worker gets the entry. Should that die, the fetch is due again after so many seconds. */
  async claimFetch(name: string, seconds: number): Promise<CatalogueEntryRecord | undefined> {
    const [entry] = await this.client.$queryRaw<CatalogueEntryRecord[]>`
      UPDATE "CatalogueEntry" SET "fetchAt" = ${this.now} + make_interval(secs => ${seconds})
      WHERE name = ${name} AND "fetchAt" <= ${this.now} RETURNING *`;
    return entry;
  }
}
