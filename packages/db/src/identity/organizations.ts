import { Repository } from "../repository.ts";

export interface OrganizationRecord {
  id: string;
  /** The name in URLs and in `--org`. */
  slug: string;
  deletionRequestedAt: Date | null;
  createdAt: Date;
}

export class OrganizationRepository extends Repository {
  /** Holds the row until the transaction ends, and reads it afresh. Take this before any cluster's lock. */
  async lock(id: string): Promise<OrganizationRecord | undefined> {
    await this.client.$queryRaw`SELECT id FROM "Organization" WHERE id = ${id} FOR NO KEY UPDATE`;
    return (await this.client.organization.findUnique({ where: { id } })) ?? undefined;
  }
}
