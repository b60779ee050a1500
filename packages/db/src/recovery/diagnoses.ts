import type { Diagnosis } from "@airfield/domain";
import { Repository } from "../repository.ts";

export interface DiagnosisRecord extends Diagnosis {
  outageSince: Date | null;
  automaticRecovery: boolean;
}

const healthy: DiagnosisRecord = { webhooks: [], apiServices: [], outageSince: null, automaticRecovery: false };

export class DiagnosisRepository extends Repository {
  async get(clusterId: string): Promise<DiagnosisRecord> {
    const select = { webhooks: true, apiServices: true, outageSince: true, automaticRecovery: true };
    return (
      ((await this.client.diagnosis.findUnique({ where: { clusterId }, select })) as DiagnosisRecord | null) ?? healthy
    );
  }

  /** The caller holds the cluster's lock. */
  async update(cluster: { id: string; organizationId: string }, change: Partial<DiagnosisRecord>): Promise<void> {
    const { id: clusterId, organizationId } = cluster;
    await this.client.diagnosis.upsert({
      where: { clusterId },
      create: { ...change, clusterId, organizationId },
      update: change,
    });
  }
}
