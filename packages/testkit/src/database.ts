import { randomBytes } from "node:crypto";
import { initialisePostgres, pingPostgres, postgresProgram, postgresUrl } from "@airfield/local";
import pg from "pg";
import { eventually } from "./eventually.ts";
import { freePort, removeFolder, scratchFolder } from "./scratch.ts";
import { type TestService, testService } from "./service.ts";
import { sharedUrl } from "./shared.ts";

export interface TestDatabase {
  url: string;
  drop(): Promise<void>;
}

export type TestPostgres = TestService & { url: string; close(): Promise<void> };

/** A server of the caller's own, with one empty database. */
export async function startPostgres(): Promise<TestPostgres> {
  const instance = {
    dir: scratchFolder("postgres"),
    port: await freePort(),
    password: randomBytes(16).toString("hex"),
  };
  await initialisePostgres(instance);
  const program = postgresProgram(instance);
  const args = [...program.args, "-c", "fsync=off"];
  const service = testService({ ...program, args }, () => pingPostgres(instance));
  await service.start();
  return { ...service, url: postgresUrl(instance), close: () => service.stop().then(() => removeFolder(instance.dir)) };
}

function sibling(database: string): string {
  return new URL(database, sharedUrl("postgres")).href;
}

async function administer(statement: string): Promise<void> {
  const client = new pg.Client(sibling("postgres"));
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

/** A new database on the shared server: a copy of `like`, by default the migrated one, unless `migrated` is false. */
export async function createDatabase({ migrated = true, like = sharedUrl("postgres") } = {}): Promise<TestDatabase> {
  const name = `test_${randomBytes(8).toString("hex")}`;
  const template = migrated ? new URL(like).pathname.slice(1) : "template0";
  await administer(`CREATE DATABASE ${name} TEMPLATE ${template}`);
  return { url: sibling(name), drop: () => administer(`DROP DATABASE IF EXISTS ${name} WITH (FORCE)`) };
}

export type Sql = <Row extends object>(text: string, values?: unknown[]) => Promise<Row[]>;

/** For a test's own statements. */
export function openSql(url: string): { sql: Sql; end(): Promise<void> } {
  const pool = new pg.Pool({ connectionString: url, max: 2 });
  // Dropping the database can still catch a connection that is closing.
  pool.on("error", () => {});
  return { sql: async (text, values) => (await pool.query(text, values)).rows, end: () => pool.end() };
}

/** Returns once exactly one connection to the database waits for a lock. */
export async function untilLockIsAwaited(url: string): Promise<void> {
  const waiting = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
  const client = new pg.Client(url);
  await client.connect();
  await eventually(async () => (await client.query(waiting)).rowCount === 1).finally(() => client.end());
}
