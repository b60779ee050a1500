import { createLogger } from "@airfield/log";
import { createDatabase, startPgBouncer } from "@airfield/testkit";
import { expect, it, onTestFinished } from "vitest";
import { masterKeyLabelsInUse, migrate, openChangeFeed, openStore } from "../src/index.ts";

const log = createLogger("test", "silent");

it("migrates, writes and hears of changes through PgBouncer in session mode", async () => {
  const database = await createDatabase({ migrated: false });
  onTestFinished(database.drop);
  const { url, close } = await startPgBouncer(database.url);
  onTestFinished(close);
  await migrate(url);
  expect(await masterKeyLabelsInUse(url)).toEqual([]);
  const [store, feed] = [openStore(url, log), openChangeFeed(url, log)];
  onTestFinished(() => Promise.all([store.close(), feed.close()]));

  const settings = await store.adapterClient.$queryRaw`
    SELECT current_setting('TimeZone') AS zone, current_setting('idle_in_transaction_session_timeout') AS idle`;
  expect(settings).toEqual([{ zone: "UTC", idle: "20s" }]);

  await store.transaction((tx) => tx.regions.registerLocal());
  const changes = feed.subscribe(() => true, AbortSignal.timeout(30_000));
  const heard = [];
  for await (const batch of changes) {
    heard.push(...batch.filter(({ kind }) => kind !== "resync"));
    if (heard.length > 0) break;
    await store.adapterClient.$executeRaw`UPDATE "Region" SET description = description || '.'`;
  }
  expect(heard).toContainEqual(expect.objectContaining({ id: "local" }));
});
