import type { Change, Logger } from "@airfield/domain";
import pg from "pg";

export interface ChangeFeed {
  /** Batches of matching changes. The first, and any after a break, is a `resync`: read everything again. */
  subscribe(matches: (change: Change) => boolean, signal: AbortSignal): AsyncGenerator<Change[]>;
  close(): Promise<void>;
}

const resync: Change = { kind: "resync", id: null, organizationId: null };
const reconnectMs = 500;
const heartbeatMs = 15_000;
/** A subscriber this far behind is told to resync, which bounds what a slow reader can cost. */
const backlogLimit = 1000;

function distinct(changes: Change[]): Change[] {
  if (changes.length === 1) return changes;
  return [...new Map(changes.map((change) => [`${change.kind}/${change.id}`, change])).values()];
}

/** One LISTEN connection, shared by every subscriber of the process. */
export function openChangeFeed(databaseUrl: string, log: Logger): ChangeFeed {
  const listeners = new Set<(change: Change) => void>();
  let current: pg.Client | undefined;
  let timer: NodeJS.Timeout | undefined;

  function announce(change: Change): void {
    for (const listener of listeners) listener(change);
  }

  function connect(): void {
    const client = new pg.Client({ connectionString: databaseUrl, connectionTimeoutMillis: 5000, query_timeout: 5000 });
    current = client;
    const broke = (error: unknown): void => {
      if (current !== client) return;
      log.warn({ error }, "lost the connection for live changes");
      void disconnect();
      timer = setTimeout(connect, reconnectMs);
    };
    client.on("error", broke);
    client.on("notification", ({ payload }) => payload && announce(JSON.parse(payload) as Change));
    client
      .connect()
      .then(() => client.query("LISTEN airfield_changes"))
      .then(() => {
        if (current !== client) return;
        announce(resync);
        // A dead peer is silent, and so is a quiet one.
        timer = setInterval(() => client.query("SELECT 1").catch(broke), heartbeatMs);
      }, broke);
  }

  async function disconnect(): Promise<void> {
    const client = current;
    current = undefined;
    clearTimeout(timer);
    await client?.end().catch((error: unknown) => log.debug({ error }, "closing a broken connection failed"));
  }

  async function* subscribe(matches: (change: Change) => boolean, signal: AbortSignal): AsyncGenerator<Change[]> {
    let pending = [resync];
    let wake = (): void => {};
    const onAbort = (): void => wake();
    const listener = (change: Change): void => {
      if (change === resync || pending.length >= backlogLimit) pending = [resync];
      else if (matches(change)) pending.push(change);
      else return;
      wake();
    };
    listeners.add(listener);
    signal.addEventListener("abort", onAbort);
    try {
      while (!signal.aborted) {
        if (pending.length > 0) yield distinct(pending.splice(0));
        else await new Promise<void>((resolve) => (wake = resolve));
      }
    } finally {
      listeners.delete(listener);
      signal.removeEventListener("abort", onAbort);
    }
  }

  connect();
  return { subscribe, close: disconnect };
}
