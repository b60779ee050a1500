import { Repository } from "../repository.ts";

export interface BundleFileRecord {
  id: string;
  organizationId: string | null;
  sealed: string;
  compressed: boolean;
  bytes: number;
}

export class BundleFileRepository extends Repository {
  async insert(file: BundleFileRecord): Promise<void> {
    await this.client.bundleFile.create({ data: { ...file, createdAt: this.clock.now() }, select: { id: true } });
  }

  async find(id: string): Promise<BundleFileRecord | undefined> {
    return (await this.client.bundleFile.findUnique({ where: { id } })) ?? undefined;
  }

  async storedBytes(organizationId: string): Promise<number> {
    const [row] = await this.client.$queryRaw<{ bytes: number }[]>`
      SELECT coalesce(sum(octet_length(sealed)), 0)::float8 AS bytes
      FROM "BundleFile" WHERE "organizationId" = ${organizationId}`;
    return row?.bytes ?? 0;
  }

  /** Removes those of the files that nothing refers to. */
  async removeUnused(which: { ids: string[] } | { madeBefore: Date }): Promise<void> {
    const chosen = "ids" in which ? { id: { in: which.ids } } : { createdAt: { lt: which.madeBefore } };
    const unused = { asContent: { none: {} }, asValues: { none: {} }, asRender: { none: {} }, backedUp: { none: {} } };
    await this.client.bundleFile.deleteMany({ where: { ...chosen, ...unused } });
  }
}
