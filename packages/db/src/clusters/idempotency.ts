import { Repository } from "../repository.ts";

export interface IdempotentRequest {
  organizationId: string;
  key: string;
  requestHash: string;
  clusterId: string;
}

export class IdempotencyRepository extends Repository {
  async find(organizationId: string, key: string): Promise<IdempotentRequest | undefined> {
    const where = { organizationId_key: { organizationId, key } };
    return (await this.client.idempotencyKey.findUnique({ where })) ?? undefined;
  }

  async record(request: IdempotentRequest): Promise<void> {
    await this.client.idempotencyKey.create({ data: request });
  }

  async removeBefore(time: Date): Promise<void> {
    await this.client.idempotencyKey.deleteMany({ where: { createdAt: { lt: time } } });
  }
}
