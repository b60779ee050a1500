import type { RotationStage, RotationTarget } from "@airfield/domain";
import { Repository } from "../repository.ts";

export interface RotationRecord {
  clusterId: string;
  id: string;
  target: RotationTarget;
  stage: RotationStage;
  confirmed: boolean;
  forced: boolean;
  startedAt: Date;
  stageStartedAt: Date;
}

export class RotationRepository extends Repository {
  async start(rotation: RotationRecord): Promise<void> {
    await this.client.rotation.create({ data: rotation });
  }

  async enterStage(clusterId: string, stage: RotationStage, now: Date): Promise<void> {
    await this.client.rotation.update({ where: { clusterId }, data: { stage, stageStartedAt: now } });
  }

  async confirm(clusterId: string, forced: boolean): Promise<void> {
    await this.client.rotation.update({ where: { clusterId }, data: { confirmed: true, forced } });
  }

  async finish(clusterId: string): Promise<void> {
    await this.client.rotation.delete({ where: { clusterId } });
  }
}
