import { badCursor, type Page, type PageInput, type PlatformEvent, toPage } from "@airfield/domain";
import type { Call } from "../call.ts";
import { authorize } from "../identity/index.ts";

export interface EventSearch extends PageInput {
  org: string;
  clusterId?: string;
  type?: string;
  order: "asc" | "desc";
}

export function parseSequence(cursor: string): number {
  if (!/^\d{1,9}$/.test(cursor)) throw badCursor();
  return Number(cursor);
}

export async function listEvents(
  call: Call,
  { org, cursor, limit, ...filter }: EventSearch,
): Promise<Page<PlatformEvent>> {
  const { organization } = await authorize(call, org, "viewer");
  const past = cursor ? parseSequence(cursor) : undefined;
  const events = await call.store.events.list({ ...filter, organizationId: organization.id, past, limit: limit + 1 });
  return toPage(events, limit, ({ sequence }) => String(sequence));
}
