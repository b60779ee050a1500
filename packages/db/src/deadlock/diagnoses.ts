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

  /** The clusters that may have an API server to ask. */
  async examinable(): Promise<string[]> {
    const rows = await this.client.cluster.findMany({
      where: {
        deletionRequestedAt: null,
        firstReadyAt: { not: null },
        asleepSince: null,
        phase: { in: ["Ready", "Updating", "Degraded"] },
      },
      select: { id: true },
    });
    return rows.map(({ id }) => id);
  }
}
