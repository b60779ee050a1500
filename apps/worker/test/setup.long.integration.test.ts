import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { openStore } from "@airfield/db";
import { entryPoint, runProgram } from "@airfield/local";
import { createLogger } from "@airfield/log";
import { generateMasterKeyFile } from "@airfield/pki";
import { createDatabase, removeFolder, scratchFolder, sharedValkeyUrl } from "@airfield/testkit";
import { expect, it, onTestFinished } from "vitest";

it("suspends old access once for each restore that the migration is told of", async () => {
  const [database, folder] = [await createDatabase(), scratchFolder("keys")];
  const store = openStore(database.url, createLogger("test", "silent"));
  onTestFinished(async () => {
    await store.close();
    await database.drop();
    removeFolder(folder);
  });
  const env = {
    AIRFIELD_PUBLIC_URL: "http://127.0.0.1:1",
    AIRFIELD_DATABASE_URL: database.url,
    AIRFIELD_VALKEY_URL: sharedValkeyUrl(),
    AIRFIELD_BACKUP_URL: `file://${folder}`,
    AIRFIELD_AUTH_SECRET: "s".repeat(64),
    AIRFIELD_MASTER_KEY_FILE: join(folder, "master.key"),
  };
  writeFileSync(env.AIRFIELD_MASTER_KEY_FILE, generateMasterKeyFile(), { mode: 0o600 });
  const setup = (...args) => runProgram(process.execPath, [entryPoint("setup"), ...args], { env, timeout: 100_000 });
  const restoredFrom = (time) => setup("migrate", "--restored-from", time);

  expect(await setup("operator", "--token")).toMatchObject({ code: 0 });
  expect(await restoredFrom("yesterday")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--restored-from: "),
  });
  expect(await restoredFrom("2026-01-01T03:00:00Z")).toMatchObject({ code: 0 });
  const waiting = await store.unconfirmed.list({});
  expect(waiting).toMatchObject([{ kind: "token", name: "setup" }]);
  await store.unconfirmed.confirm([waiting[0].id]);
  expect(await restoredFrom("2026-01-01T03:00:00Z")).toMatchObject({ code: 0 });
  expect(await store.unconfirmed.list({})).toEqual([]);
});
