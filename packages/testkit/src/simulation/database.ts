import type { Clock } from "@airfield/domain";
import pg from "pg";
import { createDatabase } from "../database.ts";

/** A write to these is no sign that work is left: each check and each reconcile makes some. */
const bookkeepingTables = ["_migrations", "Lease", "EventCounter"];
const bookkeepingColumns = ["updatedAt", "heartbeats", "lastUsedAt"];

// The store is given the clock. Triggers, column defaults and a test's own SQL get it through the search path.
const instrumentation = `
  CREATE SCHEMA simulation;
  CREATE UNLOGGED SEQUENCE simulation.time_ms;
  CREATE FUNCTION simulation.now() RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT 'epoch'::timestamptz + last_value * interval '1 millisecond' FROM simulation.time_ms $$;
  CREATE FUNCTION simulation.clock_timestamp() RETURNS timestamptz LANGUAGE sql AS $$ SELECT simulation.now() $$;
  CREATE UNLOGGED TABLE simulation.writes (name text NOT NULL);
  CREATE FUNCTION simulation.note_write() RETURNS trigger LANGUAGE plpgsql AS $$
  DECLARE ignored text[] := '{${bookkeepingColumns}}'; BEGIN
    IF to_jsonb(OLD) - ignored IS DISTINCT FROM to_jsonb(NEW) - ignored THEN
      INSERT INTO simulation.writes VALUES (TG_TABLE_NAME);
    END IF;
    RETURN NULL;
  END $$;
  DO $$ DECLARE found record; BEGIN
    FOR found IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename <> ALL ('{${bookkeepingTables}}') LOOP
      EXECUTE format('CREATE TRIGGER note_write AFTER INSERT OR UPDATE OR DELETE ON %I
        FOR EACH ROW EXECUTE FUNCTION simulation.note_write()', found.tablename);
    END LOOP;
    FOR found IN SELECT table_name, column_name FROM information_schema.columns
        WHERE table_schema = 'public' AND column_default = 'CURRENT_TIMESTAMP' LOOP
      EXECUTE format('ALTER TABLE %I ALTER %I SET DEFAULT simulation.now()', found.table_name, found.column_name);
    END LOOP;
  END $$`;

let template: Promise<string> | undefined;

/** One for each process. It goes with the shared server. */
function instrumented(): Promise<string> {
  template ??= createDatabase().then(async ({ url }) => {
    const client = new pg.Client(url);
    await client.connect();
    await client.query(instrumentation).finally(() => client.end());
    return url;
  });
  return template;
}

export interface SimulatedDatabase {
  url: string;
  sql<Row extends object>(text: string, values?: unknown[]): Promise<Row[]>;
  /** Tells Postgres the clock's time. */
  syncTime(): Promise<void>;
  /** The tables whose rows have changed since the last call. */
  takeWrites(): Promise<string[]>;
  /** When the first cluster that waits, and is not blocked, wants its next reconcile. */
  nextWaitEnd(): Promise<Date | null>;
  drop(): Promise<void>;
}

export async function createSimulatedDatabase(clock: Clock): Promise<SimulatedDatabase> {
  const { url, drop } = await createDatabase({ like: await instrumented() });
  const pool = new pg.Pool({ connectionString: url, max: 2, options: "-c search_path=public,simulation,pg_catalog" });
  // Dropping the database can still catch a connection that is closing.
  pool.on("error", () => {});
  await pool.query(`ALTER DATABASE ${new URL(url).pathname.slice(1)} SET search_path = public, simulation, pg_catalog`);
  const rows = async <Row>(text: string, values?: unknown[]): Promise<Row[]> => (await pool.query(text, values)).rows;
  let synced = 0;
  async function syncTime(): Promise<void> {
    if (synced === clock.now().getTime()) return;
    synced = clock.now().getTime();
    await pool.query("SELECT setval('simulation.time_ms', $1)", [synced]);
  }
  await syncTime();
  return {
    url,
    syncTime,
    sql: (text, values) => syncTime().then(() => rows(text, values)),
    async takeWrites() {
      const taken = await rows<{ name: string }>("DELETE FROM simulation.writes RETURNING name");
      return [...new Set(taken.map(({ name }) => name))];
    },
    async nextWaitEnd() {
      const waits = `SELECT min("nextReconcileAt") AS at FROM "Cluster" WHERE attempts = 0 AND "nextReconcileAt" > $1`;
      return (await rows<{ at: Date | null }>(waits, [clock.now()]))[0]?.at ?? null;
    },
    drop: () => pool.end().then(drop),
  };
}
