import { z } from "zod";
import { refuseField } from "./errors.ts";

export const pageInput = z.object({
  cursor: z.string().max(512).optional().describe("The nextCursor of the page before"),
  limit: z.number().int().min(1).max(500).default(100),
});
export type PageInput = z.infer<typeof pageInput>;

export interface Page<Item> {
  items: Item[];
  nextCursor: string | null;
}

export function pageOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; nextCursor: z.ZodNullable<z.ZodString> }> {
  return z.object({ items: z.array(item), nextCursor: z.string().nullable() });
}

/** Makes a page of rows that were fetched with `limit + 1`; the extra row only tells that more follow. */
export function toPage<Item>(rows: Item[], limit: number, cursorOf: (last: Item) => string): Page<Item> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, nextCursor: rows.length > limit && last !== undefined ? cursorOf(last) : null };
}

export function mapPage<From, To>(page: Page<From>, convert: (item: From) => To): Page<To> {
  return { items: page.items.map(convert), nextCursor: page.nextCursor };
}

export function badCursor(): Error {
  return refuseField("cursor", "This is not a cursor of this list. Pass the nextCursor of the page before.");
}

/** For a list that is ordered by a time, and then by id. */
export function timeCursor(time: Date, id: string): string {
  return `${time.getTime()}.${id}`;
}

export function parseTimeCursor(cursor: string | undefined): { time: Date; id: string } | undefined {
  if (!cursor) return undefined;
  const [, time, id] = /^(\d{1,14})\.([a-z0-9]{20})$/.exec(cursor) ?? [];
  if (id === undefined) throw badCursor();
  return { time: new Date(Number(time)), id };
}
