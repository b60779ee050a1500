import type { PlatformEvent } from "@airfield/domain";
import type { Client } from "../client.ts";

export async function eventsById(client: Client, ids: string[]): Promise<Map<string, PlatformEvent>> {
  const rows = await client.event.findMany({ where: { id: { in: ids } } });
  return new Map(
    rows.map(({ id, type, sequence, createdAt, data }) => [
      id,
      { id, type, sequence, timestamp: createdAt.toISOString(), data: data as PlatformEvent["data"] },
    ]),
  );
}

/** A test goes to one hook only. It has no place in the sequence, or every other hook would see a gap. */
export function testEvent(
  organizationId: string | null,
  delivery: { eventId: string; createdAt: Date },
): PlatformEvent {
  return {
    id: delivery.eventId,
    type: "hook.test",
    sequence: 0,
    timestamp: delivery.createdAt.toISOString(),
    data: { organizationId: organizationId ?? "", message: "This is a test." },
  };
}
