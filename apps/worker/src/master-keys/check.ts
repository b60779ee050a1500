import { setTimeout as sleep } from "node:timers/promises";
import { masterKeyLabelsInUse } from "@airfield/db";
import type { Logger } from "@airfield/domain";
import type { KeyFile } from "@airfield/reconciler";

const retryMs = 500;

function requireKeys(keyring: KeyFile, needed: string[]): void {
  const { labels } = keyring.reload();
  const missing = needed.filter((label) => !labels.includes(label));
  if (missing.length === 0) return;
  throw new Error(
    `The master key file ${keyring.path} is the wrong one for this database: Postgres holds values sealed with ` +
      `master key ${missing.join(" and ")}, and the file has only ${labels.join(" and ")}. Nothing was changed. ` +
      "Restore the file from its copy, with every version in it.",
  );
}

/** Throws unless the file has every key that the database needs. It only reads, so it goes before any migration. */
export async function checkMasterKey(databaseUrl: string, keyring: KeyFile): Promise<void> {
  requireKeys(keyring, await masterKeyLabelsInUse(databaseUrl));
}

/** The same for a process that may start before Postgres does. */
export async function awaitMasterKeyCheck(databaseUrl: string, keyring: KeyFile, log: Logger): Promise<void> {
  for (let tries = 0; ; tries++) {
    const needed = await masterKeyLabelsInUse(databaseUrl).catch((error: unknown) => {
      if (tries === 0) log.warn({ error }, "waiting for Postgres, to check the master key");
    });
    if (needed) return requireKeys(keyring, needed);
    await sleep(retryMs);
  }
}
