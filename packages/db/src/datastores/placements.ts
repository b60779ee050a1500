import { Repository } from "../repository.ts";

export interface PlacementRecord {
  id: string;
  clusterId: string;
  prefix: string;
  user: string;
  role: string;
  provisionedAt: Date | null;
  datastore: { id: string; name: string; endpoints: string[]; caCertificate: string; signerCertificate: string };
}

export class PlacementRepository extends Repository {
  async activeFor(clusterId: string): Promise<PlacementRecord | undefined> {
    const where = { clusterId, active: true };
    return (await this.client.placement.findFirst({ where, include: { datastore: true } })) ?? undefined;
  }
}
