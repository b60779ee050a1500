import { advanceRollouts, recordDiagnosis } from "@airfield/core";
import { KubernetesError } from "@airfield/k8s";
import { Examiner, type ReconcilerServices } from "@airfield/reconciler";
import { Lanes } from "../datastores/lanes.ts";
import { type Repeating, repeat } from "../repeat.ts";

const tickMs = 1000;

interface Patient {
  examiner: Examiner;
  dueAt: number;
}

/** Each cluster in a lane of its own: a look at a dead webhook takes seconds, and must hold up nothing else. */
function diagnosisRound(services: ReconcilerServices, lanes: Lanes): () => Promise<void> {
  const intervalMs = services.settings.AIRFIELD_DIAGNOSIS_INTERVAL * 1000;
  let patients = new Map<string, Patient>();
  const admit = (id: string): Patient => ({
    examiner: new Examiner(services, id),
    dueAt: Date.now() + Math.random() * intervalMs,
  });

  async function look(id: string, patient: Patient): Promise<void> {
    const lookedAt = new Date();
    patient.dueAt = lookedAt.getTime() + intervalMs;
    try {
      await recordDiagnosis(services, id, await patient.examiner.examine(), lookedAt);
    } catch (error) {
      if (!(error instanceof KubernetesError)) throw error;
      services.log.debug({ error, clusterId: id }, "a cluster could not be examined, so its last diagnosis stands");
    }
  }

  return async () => {
    const ids = await services.store.sleepers.serving();
    patients = new Map(ids.map((id) => [id, patients.get(id) ?? admit(id)]));
    for (const [id, patient] of patients) {
      if (patient.dueAt <= Date.now()) lanes.run(`examine ${id}`, () => look(id, patient));
    }
  };
}

export function startUpgradeWork(services: ReconcilerServices): Repeating {
  const { log } = services;
  const lanes = new Lanes(log);
  const loops = [
    repeat("examine webhooks", tickMs, log, diagnosisRound(services, lanes)),
    repeat("advance rollouts", tickMs, log, () => advanceRollouts(services)),
  ];
  return {
    async stop() {
      await Promise.all(loops.map((loop) => loop.stop()));
      await lanes.close();
    },
  };
}
