import { createHmac, randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { errorMessage } from "@airfield/domain";
import { generateMasterKeyFile, sealingKeyOf } from "@airfield/pki";
import { z } from "zod";
import { readIfPresent, readJsonIfPresent, writePrivateFile, writePrivateJson } from "../machine/files.ts";
import type { Home } from "./home.ts";
import { homePath, postgresDataDir } from "./layout.ts";

const passwords = z.object({ postgres: z.string(), valkey: z.string(), auth: z.string() });

export type HomeSecrets = z.infer<typeof passwords> & { sealingKey: string };

export function hasDatabase(dir: string): boolean {
  return existsSync(postgresDataDir(homePath(dir, "postgres")));
}

function readSealingKey(path: string): string {
  const masterKey = readIfPresent(path);
  const remedy = "Restore it from a backup: the clusters' keys are sealed with it, so a new one would not do.";
  if (masterKey === undefined) throw new Error(`The master key ${path} is missing. ${remedy}`);
  try {
    return sealingKeyOf(masterKey);
  } catch (error) {
    throw new Error(`The master key ${path} is damaged. ${remedy}\n${errorMessage(error)}`);
  }
}

export function readSecrets(dir: string): HomeSecrets {
  const sealingKey = readSealingKey(homePath(dir, "masterKey"));
  const path = homePath(dir, "passwords");
  const stored = readJsonIfPresent(path, passwords);
  if (!stored) throw new Error(`${path}, which holds the services' passwords, is missing. Restore it from a backup.`);
  return { ...stored, sealingKey };
}

/** Derived unless the operator has set one, so that it stays the same through a restore. */
export function metricsToken({ settings }: Home, { auth }: HomeSecrets): string {
  return settings.AIRFIELD_METRICS_TOKEN?.trim() || createHmac("sha256", auth).update("metrics token").digest("hex");
}

/** Makes secrets only for a home that has no database yet. */
export function ensureSecrets(dir: string): HomeSecrets {
  const wanted = (entry: "masterKey" | "passwords"): boolean => !hasDatabase(dir) && !existsSync(homePath(dir, entry));
  const random = (): string => randomBytes(32).toString("hex");
  if (wanted("masterKey")) writePrivateFile(homePath(dir, "masterKey"), generateMasterKeyFile());
  if (wanted("passwords")) {
    writePrivateJson(homePath(dir, "passwords"), { postgres: random(), valkey: random(), auth: random() });
  }
  return readSecrets(dir);
}
