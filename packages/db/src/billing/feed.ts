import type { PlatformEvent } from "@airfield/domain";
import { Repository } from "../repository.ts";
import { eventsById } from "./published-events.ts";

export class FeedRepository extends Repository {
  /** Gives the next `limit` committed events their positions. Call it inside a transaction. */
  async advance(limit: number): Promise<void> {
    await this.client.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('airfield feed'))`;
    await this.client.$executeRaw`
      UPDATE "FeedEntry" f SET position = fresh.rank + (SELECT coalesce(max(position), 0) FROM "FeedEntry")
      FROM (
        SELECT id, row_number() OVER (ORDER BY id) AS rank
        FROM (SELECT id FROM "FeedEntry" WHERE position IS NULL ORDER BY id LIMIT ${limit}) oldest
      ) fresh WHERE f.id = fresh.id`;
  }

  /** Later positions follow an entry without an event, this far ahead. */
  async leap(by: number): Promise<void> {
    await this.client.$executeRaw`
      INSERT INTO "FeedEntry" ("eventId", position) SELECT '', coalesce(max(position), 0) + ${by}::bigint FROM "FeedEntry"`;
  }

  async list(past: number, limit: number): Promise<(PlatformEvent & { position: number })[]> {
    const entries = await this.client.feedEntry.findMany({
      where: { position: { gt: past }, eventId: { not: "" } },
      orderBy: { position: "asc" },
      take: limit,
    });
    const events = await eventsById(
      this.client,
      entries.map(({ eventId }) => eventId),
    );
    return entries.flatMap(({ eventId, position }) => {
      const event = events.get(eventId);
      return event ? [{ ...event, position: Number(position) }] : [];
    });
  }
}
