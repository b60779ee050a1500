import { newId, poolOrganizationId } from "@airfield/domain";
import { Repository } from "../repository.ts";

export interface OrganizationRecord {
  id: string;
  /** The name in URLs and in `--org`. */
  slug: string;
  deletionRequestedAt: Date | null;
  createdAt: Date;
}

export class OrganizationRepository extends Repository {
  /** Undefined when the name is taken. */
  async create(slug: string): Promise<OrganizationRecord | undefined> {
    const data = [{ id: newId("o"), slug }];
    return (await this.client.organization.createManyAndReturn({ data, skipDuplicates: true }))[0];
  }

  async find(id: string): Promise<OrganizationRecord | undefined> {
    return (await this.client.organization.findUnique({ where: { id } })) ?? undefined;
  }

  async findBySlug(slug: string): Promise<OrganizationRecord | undefined> {
    const where = { slug, NOT: { id: poolOrganizationId } };
    return (await this.client.organization.findUnique({ where })) ?? undefined;
  }

  /** Holds the row until the transaction ends, and reads it afresh. Take this before any cluster's lock. */
  async lock(id: string): Promise<OrganizationRecord | undefined> {
    await this.client.$queryRaw`SELECT id FROM "Organization" WHERE id = ${id} FOR NO KEY UPDATE`;
    return this.find(id);
  }

  markForDeletion(id: string): Promise<OrganizationRecord> {
    return this.client.organization.update({ where: { id }, data: { deletionRequestedAt: this.clock.now() } });
  }

  /** Drops a marked organisation that has no cluster left, with its members, keys and invitations. */
  async removeIfEmptied(id: string): Promise<boolean> {
    const where = { id, deletionRequestedAt: { not: null }, clusters: { none: {} } };
    // Its files can go only after their revisions, and after a restore Postgres would cascade to the files first.
    await this.client.manifestBundle.deleteMany({ where: { organization: where } });
    return (await this.client.organization.deleteMany({ where })).count > 0;
  }
}
