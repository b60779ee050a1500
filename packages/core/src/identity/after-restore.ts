import type { Store } from "@airfield/db";
import { systemActor } from "@airfield/domain";

const epochLeap = 1_000_000;
/** It grows with the copy's age, so that a second restore from the same copy leaps past the first. */
const sequenceLeap = { least: 1_000_000, eachSecond: 1 };
const platformLeapFactor = 1000;

/**
 * Makes a database that was put back to `takenAt` safe to run: the outside world remembers the time since, and access
 * may have ended in it. Call it before any worker or portal starts. It does nothing a second time.
 */
export async function adaptRestoredDatabase(store: Store, takenAt: Date): Promise<void> {
  const time = takenAt.toISOString();
  const ageSeconds = Math.max(0, Math.ceil((store.clock.now().getTime() - takenAt.getTime()) / 1000));
  const leap = sequenceLeap.least + ageSeconds * sequenceLeap.eachSecond;
  await store.transaction(async (tx) => {
    const restored = tx.restoredDatabase;
    if (await restored.wasAdapted(takenAt)) return;
    await restored.forgetWorkers(epochLeap);
    await tx.outages.excuseAll(takenAt);

    await restored.endSessionsAndLinks();
    await tx.unconfirmed.markAll();
    await tx.schedule.requeue(...(await restored.beginAccessEpoch()));
    await tx.joinTokens.revoke({});
    await tx.grants.revoke({});

    const message = `The platform was restored to its state of ${time}. Members, keys and hooks need confirming.`;
    for (const { organizationId, lastSequence } of await restored.leapSequences(leap)) {
      // With no event yet, it has no history for this one to pick up from.
      if (lastSequence === 0) continue;
      await tx.events.append(organizationId, "organization.restored", message, { takenAt: time, lastSequence });
    }
    await tx.outages.excuseAll(takenAt);
    await tx.feed.leap(leap * platformLeapFactor);
    await restored.leapAuditIds(leap * platformLeapFactor);
    const target = { kind: "platform", id: time, name: `The state of ${time}` };
    await tx.audit.record(systemActor, { organizationId: null, action: "platform.restore", target });
  });
}
