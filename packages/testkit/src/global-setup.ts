import { migrate } from "@airfield/db";
import { startPostgres } from "./database.ts";
import { sharedVariables } from "./shared.ts";
import { startValkey } from "./valkey.ts";

/** One Postgres and one Valkey for all integration tests. The migrated database is only ever copied. */
export default async function setUp(): Promise<() => Promise<void>> {
  const [postgres, valkey] = await Promise.all([startPostgres(), startValkey()]);
  const close = async (): Promise<void> => void (await Promise.all([postgres.close(), valkey.close()]));
  await migrate(postgres.url).catch(async (error: unknown) => {
    await close();
    throw error;
  });
  process.env[sharedVariables.postgres] = postgres.url;
  process.env[sharedVariables.valkey] = valkey.url;
  return close;
}
