import type { Page } from "@airfield/domain";
import type { Command } from "commander";
import { RefusedInput } from "./errors.ts";
import { wholeNumber } from "./flags.ts";
import { print, progress } from "./output.ts";
import { type Columns, table } from "./text.ts";

const pageSize = 500;

export function withPaging(command: Command): Command {
  return command
    .option("--limit <count>", "stop after this many (default: all)", wholeNumber)
    .option("--cursor <cursor>", "go on from the nextCursor of an earlier list");
}

/** Follows every page, or as many as `--limit` needs. */
export async function fetchPages<Item>(
  command: Command,
  fetchPage: (page: { cursor?: string; limit: number }) => Promise<Page<Item>>,
): Promise<Page<Item>> {
  const { limit = Number.POSITIVE_INFINITY, cursor } = command.opts<{ limit?: number; cursor?: string }>();
  if (limit === 0) throw new RefusedInput("--limit: It must be at least 1. Leave it out to list everything.");
  const items: Item[] = [];
  let nextCursor = cursor ?? null;
  do {
    const page = await fetchPage({ cursor: nextCursor ?? undefined, limit: Math.min(pageSize, limit - items.length) });
    items.push(...page.items);
    nextCursor = page.nextCursor;
  } while (nextCursor !== null && items.length < limit);
  return { items, nextCursor };
}

/** `whenEmpty` is a sentence for people, best with the next thing to do. */
export function printList<Item>(
  command: Command,
  { items, nextCursor }: Page<Item>,
  columns: Columns<Item>,
  whenEmpty: string,
): Promise<void> {
  return print(command, { items, nextCursor }, () => {
    if (items.length === 0) progress(whenEmpty);
    if (nextCursor !== null) progress(`There are more. Go on with --cursor ${nextCursor}`);
    return items.length === 0 ? "" : table(items, columns);
  });
}
