import { badCursor, type Page, type PageInput, type PlatformEvent, toPage } from "@airfield/domain";
import type { Call } from "../call.ts";
import { requireOperator } from "../identity/index.ts";

export function parsePosition(cursor: string): number {
  if (!/^\d{1,15}$/.test(cursor)) throw badCursor();
  return Number(cursor);
}

/** Every organisation's events, deleted ones included. An event never turns up behind a position already handed out. */
export async function listPlatformEvents(
  call: Call,
  { cursor, limit }: PageInput,
): Promise<Page<PlatformEvent & { position: number }>> {
  requireOperator(call);
  const past = cursor ? parsePosition(cursor) : 0;
  await call.store.transaction((tx) => tx.feed.advance(limit + 1));
  const events = await call.store.feed.list(past, limit + 1);
  return toPage(events, limit, ({ position }) => String(position));
}
