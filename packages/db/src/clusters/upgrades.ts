import type { UpgradeStage } from "@airfield/domain";
import { Repository } from "../repository.ts";

export interface UpgradeRecord {
  from: string;
  to: string;
  stage: UpgradeStage;
  revision: string | null;
  startedAt: Date;
}

/** Only the holder of the cluster's lease writes. */
export class UpgradeRepository extends Repository {
  async enter(clusterId: string, upgrade: Pick<UpgradeRecord, "from" | "to" | "stage">): Promise<void> {
    const create = { ...upgrade, clusterId, startedAt: this.clock.now() };
    await this.client.upgrade.upsert({ where: { clusterId }, create, update: upgrade });
  }

  async update(clusterId: string, data: Partial<Pick<UpgradeRecord, "stage" | "revision">>): Promise<void> {
    await this.client.upgrade.update({ where: { clusterId }, data });
  }

  async finish(clusterId: string): Promise<void> {
    await this.client.upgrade.deleteMany({ where: { clusterId } });
  }
}
