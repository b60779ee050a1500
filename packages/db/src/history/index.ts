import type { Client } from "../client.ts";
import { AuditRepository } from "./audit.ts";
import { EventRepository } from "./events.ts";

export type * from "./audit.ts";
export type * from "./events.ts";

export interface HistoryRepositories {
  audit: AuditRepository;
  events: EventRepository;
}

export function historyRepositories(client: Client): HistoryRepositories {
  return { audit: new AuditRepository(client), events: new EventRepository(client) };
}
