import { type DeliveryAttempt, hookRetrySeconds, type PlatformEvent } from "@airfield/domain";
import { Prisma } from "../generated/client.ts";
import { Repository } from "../repository.ts";
import type { HookRecord } from "./hooks.ts";
import { eventsById, testEvent } from "./published-events.ts";

export interface DueDelivery {
  id: bigint;
  tries: number;
  event: PlatformEvent;
}

/** One worker at a time sends for a hook. A hold that is not renewed runs out, so a dead worker frees it. */
export interface HookHold {
  hookId: string;
  holder: string;
  seconds: number;
}

function inSeconds(now: Prisma.Sql, seconds: number): Prisma.Sql {
  return Prisma.sql`${now} + make_interval(secs => ${seconds}::float8)`;
}

const lastTry = Prisma.sql`"queuedAt" + make_interval(secs => ${hookRetrySeconds}::float8)`;
const isFree = (now: Prisma.Sql): Prisma.Sql => Prisma.sql`("heldUntil" IS NULL OR "heldUntil" <= ${now})`;
// Losing the last instant's records in a crash of Postgres only sends those events again.
const skipDiskWait = Prisma.sql`set_config('synchronous_commit', 'off', true)`;
// Stored times are rounded to milliseconds, so "now" may have landed just ahead.
const isDue = (now: Prisma.Sql): Prisma.Sql => Prisma.sql`"nextAttemptAt" <= ${now} + interval '1 millisecond'`;

/** What a worker needs to deliver. */
export class DispatchRepository extends Repository {
  /** Hooks that have something due and that nobody holds, healthy ones first. */
  async dueHooks(limit: number): Promise<string[]> {
    const rows = await this.client.$queryRaw<{ id: string }[]>`
      SELECT id FROM "Hook" h
      WHERE NOT unconfirmed AND ${isFree(this.now)} AND EXISTS (SELECT FROM "Delivery" WHERE "hookId" = h.id AND ${isDue(this.now)})
      ORDER BY failures LIMIT ${limit}`;
    return rows.map(({ id }) => id);
  }

  async hold({ hookId, holder, seconds }: HookHold): Promise<HookRecord | undefined> {
    const [hook] = await this.client.$queryRaw<HookRecord[]>`
      UPDATE "Hook" SET holder = ${holder}, "heldUntil" = ${inSeconds(this.now, seconds)}
      WHERE id = ${hookId} AND ${isFree(this.now)} RETURNING *`;
    return hook;
  }

  async release({ hookId, holder }: HookHold, pauseSeconds: number): Promise<void> {
    await this.client.$executeRaw`
      UPDATE "Hook" SET holder = NULL, "heldUntil" = ${pauseSeconds > 0 ? inSeconds(this.now, pauseSeconds) : null}
      WHERE id = ${hookId} AND holder = ${holder}`;
  }

  /** The least tried first, so that events which a receiver keeps refusing hold up no new ones. */
  async due(hook: HookRecord, limit: number): Promise<DueDelivery[]> {
    const rows = await this.client.$queryRaw<{ id: bigint; tries: number; eventId: string; createdAt: Date }[]>`
      SELECT id, tries, "eventId", "createdAt" FROM "Delivery"
      WHERE "hookId" = ${hook.id} AND ${isDue(this.now)} ORDER BY tries, id LIMIT ${limit}`;
    const events = await eventsById(
      this.client,
      rows.map(({ eventId }) => eventId),
    );
    return rows.map((row) => ({
      id: row.id,
      tries: row.tries,
      event: events.get(row.eventId) ?? testEvent(hook.organizationId, row),
    }));
  }

  /** Logs the attempt and renews the hold. Returns the hook as it is now, or undefined if it is gone or another's. */
  async record(
    { hookId, holder, seconds }: HookHold,
    deliveryId: bigint,
    { startedAt, durationMs, status, error, response }: DeliveryAttempt,
    retryInSeconds: number,
  ): Promise<HookRecord | undefined> {
    const delivered = error === null;
    const retries = Prisma.sql`NOT ${delivered} AND ${this.now} < ${lastTry}`;
    const [hook] = await this.client.$queryRaw<HookRecord[]>`
      WITH hook AS (
        UPDATE "Hook" SET failures = CASE WHEN ${delivered} THEN 0 ELSE failures + 1 END,
          "heldUntil" = CASE WHEN holder = ${holder} THEN ${inSeconds(this.now, seconds)} ELSE "heldUntil" END
        WHERE id = ${hookId} RETURNING *
      ), delivery AS (
        UPDATE "Delivery" SET tries = tries + 1,
          state = CASE WHEN ${delivered} THEN 'delivered' WHEN ${retries} THEN 'pending' ELSE 'failed' END,
          "nextAttemptAt" = CASE WHEN ${retries} THEN least(${inSeconds(this.now, retryInSeconds)}, ${lastTry}) END
        WHERE id = ${deliveryId} AND state = 'pending' AND EXISTS (SELECT FROM hook)
      ), attempt AS (
        INSERT INTO "DeliveryAttempt" ("deliveryId", "startedAt", "durationMs", status, error, response)
        SELECT ${deliveryId}, ${new Date(startedAt)}, ${durationMs}, ${status}, ${error}, ${response} FROM hook
      )
      SELECT hook.* FROM hook, ${skipDiskWait} WHERE holder = ${holder}`;
    return hook;
  }

  /** Says whether the hook is still there. */
  async disable(hookId: string): Promise<boolean> {
    const { count } = await this.client.hook.updateMany({
      where: { id: hookId },
      data: { disabledAt: this.clock.now() },
    });
    await this.giveUpIfDisabled(hookId);
    return count > 0;
  }

  /** The events stay in the log, for a replay. The lock lets a replay that is under way win. */
  async giveUpIfDisabled(hookId: string): Promise<void> {
    await this.client.$executeRaw`
      UPDATE "Delivery" SET state = 'failed', "nextAttemptAt" = NULL
      WHERE "nextAttemptAt" IS NOT NULL
        AND "hookId" = (SELECT id FROM "Hook" WHERE id = ${hookId} AND "disabledAt" IS NOT NULL FOR SHARE)`;
  }

  /** For a receiver that is down, whose backlog is too long for each event to get its own last attempt. */
  async giveUpExpired(hookId: string): Promise<void> {
    await this.client.$executeRaw`
      UPDATE "Delivery" SET state = 'failed', "nextAttemptAt" = NULL
      WHERE "hookId" = ${hookId} AND "nextAttemptAt" IS NOT NULL AND ${lastTry} <= ${this.now}`;
  }
}
