import type { TestPlatform } from "../platform/index.ts";

/** Sets the one clock that all metering reads, in every process, by replacing its function in the test's database. */
export async function setUsageClock(
  { sql }: Pick<TestPlatform, "sql">,
  time: string,
  pace: "running" | "stopped",
): Promise<void> {
  const moment = new Date(time);
  const reading =
    pace === "stopped"
      ? `'${moment.toISOString()}'::timestamptz`
      : `date_trunc('second', clock_timestamp() + make_interval(secs => ${(moment.getTime() - Date.now()) / 1000}))`;
  await sql(`CREATE OR REPLACE FUNCTION usage_clock() RETURNS timestamptz LANGUAGE sql AS $$ SELECT ${reading} $$`);
}
