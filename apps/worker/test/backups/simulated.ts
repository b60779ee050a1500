import { expect } from "vitest";
import { eventsOf, org, statusOf } from "../support.ts";

export async function backUp(sim, name, state = "completed") {
  const { id } = await sim.api.backups.create.mutate({ org, name });
  await sim.settle();
  return expectBackup(sim, id, state);
}

export async function expectBackup(sim, id, state = "completed") {
  const backup = await sim.api.backups.get.query({ org, id });
  expect(backup.state, backup.message).toBe(state);
  return backup;
}

/** Settles, and gives the status with which the cluster's restore or move has ended. */
export async function expectEnded(sim, name, phase = "succeeded") {
  await sim.settle();
  const status = await statusOf(sim, name);
  expect(status.transfer.phase, JSON.stringify(status, null, 1)).toBe(phase);
  return status;
}

export async function restore(sim, name, backupId, phase) {
  await sim.api.backups.restore.mutate({ org, name, backupId });
  return expectEnded(sim, name, phase);
}

/** Runs `work` inside the worker, once, right after the effect. */
export function after(sim, effect, work) {
  const stop = sim.onEffect((done) => {
    if (done !== effect) return;
    stop();
    return work();
  });
}

export function recordEffects(sim) {
  const effects = [];
  sim.onEffect((effect) => void effects.push(effect));
  return effects;
}

/** Each of the [backup id, reason] pairs is on record once, as an event and in the audit log. */
export async function expectRemovals(sim, clusterId, removals) {
  const events = await eventsOf(sim, clusterId, "backup.deleted");
  const { items } = await sim.api.audit.list.query({ org, action: "backup.delete" });
  for (const [id, reason] of removals) {
    expect(events.filter(({ data }) => data.backupId === id)).toMatchObject([{ data: { reason } }]);
    expect(items.filter(({ target }) => target.id === id)).toMatchObject([{ details: { reason } }]);
  }
}
