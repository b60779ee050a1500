import pg from "pg";
import { labelIn } from "./sealed-values.ts";

/** The master keys that a database needs. It only reads, and takes the schema of any version, or none. */
export async function masterKeyLabelsInUse(databaseUrl: string): Promise<string[]> {
  const client = new pg.Client({
    connectionString: databaseUrl,
    connectionTimeoutMillis: 10_000,
    query_timeout: 60_000,
  });
  // A broken connection also fails the query that is under way.
  client.on("error", () => undefined);
  await client.connect();
  try {
    const { rows: columns } = await client.query<{ table: string; column: string }>(`
      SELECT table_name AS table, column_name AS column FROM information_schema.columns
      WHERE table_schema = current_schema() AND data_type = 'text'
        AND (column_name LIKE 'sealed%' OR (table_name, column_name) = ('MasterKey', 'slot'))`);
    if (columns.length === 0) return [];
    const queries = columns.map(({ table, column }) =>
      column === "slot"
        ? `SELECT label FROM "MasterKey" WHERE slot = 'current'`
        : `SELECT ${labelIn(column)} AS label FROM ${client.escapeIdentifier(table)}`,
    );
    const { rows } = await client.query<{ label: string | null }>(queries.join(" UNION "));
    return [...new Set(rows.flatMap(({ label }) => label ?? []))].sort();
  } finally {
    await client.end();
  }
}
