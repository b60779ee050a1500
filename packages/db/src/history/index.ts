import type { Connection } from "../client.ts";
import { AuditRepository } from "./audit.ts";
import { EventRepository } from "./events.ts";

export type * from "./audit.ts";
export type * from "./events.ts";

export interface HistoryRepositories {
  audit: AuditRepository;
  events: EventRepository;
}

export function historyRepositories(connection: Connection): HistoryRepositories {
  return { audit: new AuditRepository(connection), events: new EventRepository(connection) };
}
