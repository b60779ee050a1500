import { newId } from "@airfield/domain";
import { Repository } from "../repository.ts";

export interface DisruptionKey {
  clusterId: string;
  subject: string;
  generation: number;
}

export class DisruptionRepository extends Repository {
  async record(key: DisruptionKey, at: Date): Promise<void> {
    await this.client.disruption.create({ data: { ...key, at, id: newId("x") } });
  }

  countSince(key: DisruptionKey, since: Date): Promise<number> {
    return this.client.disruption.count({ where: { ...key, at: { gte: since } } });
  }

  async clear(clusterId: string): Promise<void> {
    await this.client.disruption.deleteMany({ where: { clusterId } });
  }

  async removeBefore(time: Date): Promise<void> {
    await this.client.disruption.deleteMany({ where: { at: { lt: time } } });
  }
}
