import { type DeliveryState, type DeliveryView, newId } from "@airfield/domain";
import { Repository } from "../repository.ts";
import type { HookRecord } from "./hooks.ts";
import { eventsById, testEvent } from "./published-events.ts";

/** The delivery log, and what people ask of it. */
export class DeliveryRepository extends Repository {
  /** Newest first. */
  async list(
    hook: HookRecord,
    filter: { state?: DeliveryState; before?: bigint },
    limit: number,
  ): Promise<DeliveryView[]> {
    const rows = await this.client.delivery.findMany({
      where: { hookId: hook.id, state: filter.state, id: { lt: filter.before } },
      orderBy: { id: "desc" },
      take: limit,
      include: { attempts: { orderBy: { id: "desc" }, omit: { id: true, deliveryId: true } } },
    });
    const events = await eventsById(
      this.client,
      rows.map(({ eventId }) => eventId),
    );
    return rows.map((row) => {
      const { type, sequence } = events.get(row.eventId) ?? testEvent(hook.organizationId, row);
      return {
        id: String(row.id),
        eventId: row.eventId,
        type,
        sequence,
        state: row.state as DeliveryState,
        createdAt: row.createdAt.toISOString(),
        nextAttemptAt: row.nextAttemptAt?.toISOString() ?? null,
        attempts: row.attempts.map((attempt) => ({ ...attempt, startedAt: attempt.startedAt.toISOString() })),
      };
    });
  }

  countPending(hookId: string): Promise<number> {
    return this.client.delivery.count({ where: { hookId, nextAttemptAt: { not: null } } });
  }

  /** Returns the test event's id. */
  async queueTest(hookId: string): Promise<string> {
    const eventId = newId("t");
    await this.queue(hookId, eventId);
    return eventId;
  }

  /** Any event that the hook may see, also one from before it was made. Says whether there is such an event. */
  async replay({ id: hookId, organizationId }: HookRecord, eventId: string): Promise<boolean> {
    const known =
      (await this.client.event.count({ where: { id: eventId, organizationId: organizationId ?? undefined } })) +
      (await this.client.delivery.count({ where: { hookId, eventId } }));
    if (known > 0) await this.queue(hookId, eventId);
    return known > 0;
  }

  /** Queues all that is not delivered, for now and with three fresh days. Returns how many that is. */
  replayUndelivered(hookId: string): Promise<number> {
    return this.client.$executeRaw`
      UPDATE "Delivery" SET state = 'pending', tries = 0, "nextAttemptAt" = ${this.now}, "queuedAt" = ${this.now}
      WHERE "hookId" = ${hookId} AND state <> 'delivered'`;
  }

  async removeFinishedBefore(time: Date): Promise<void> {
    await this.client.delivery.deleteMany({ where: { nextAttemptAt: null, queuedAt: { lt: time } } });
  }

  private async queue(hookId: string, eventId: string): Promise<void> {
    await this.client.$executeRaw`
      INSERT INTO "Delivery" ("hookId", "eventId", "nextAttemptAt", "queuedAt") VALUES (${hookId}, ${eventId}, ${this.now}, ${this.now})
      ON CONFLICT ("hookId", "eventId") DO UPDATE
        SET state = 'pending', tries = 0, "nextAttemptAt" = ${this.now}, "queuedAt" = ${this.now}`;
  }
}
