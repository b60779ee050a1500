import { createHash, randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { currentHome } from "../frame/index.ts";

export interface CachedCredential {
  certificate: string;
  privateKey: string;
  issuedAt: string;
  expiresAt: string;
  /** What it was issued under: the signing CA and the holder's role. */
  terms: string;
}

const fields = ["certificate", "privateKey", "issuedAt", "expiresAt", "terms"] as const;

async function cacheFolder(): Promise<string> {
  return join(await currentHome(), "credentials");
}

/** The file for one request. Its name reveals nothing of the token. */
export async function cacheFile(request: object): Promise<string> {
  return join(await cacheFolder(), `${createHash("sha256").update(JSON.stringify(request)).digest("hex")}.json`);
}

/** A credential that is missing, damaged or expired is simply not there. */
export async function readCached(file: string): Promise<CachedCredential | undefined> {
  const cached = await readFile(file, "utf8")
    .then(JSON.parse)
    .catch(() => undefined);
  const whole = fields.every((field) => typeof cached?.[field] === "string");
  return whole && Date.parse(cached.expiresAt) > Date.now() ? cached : undefined;
}

export async function writeCached(file: string, credential: CachedCredential): Promise<void> {
  const folder = await cacheFolder();
  await mkdir(folder, { recursive: true, mode: 0o700 });
  for (const name of (await readdir(folder)).filter((name) => name.endsWith(".json"))) {
    if ((await readCached(join(folder, name))) === undefined) await dropCached(join(folder, name));
  }
  // Many runs of kubectl may get here at once.
  const draft = `${file}.${randomUUID()}`;
  await writeFile(draft, JSON.stringify(credential), { mode: 0o600 });
  await rename(draft, file);
}

export function dropCached(file: string): Promise<void> {
  return rm(file, { force: true });
}

export async function forgetCredentials(): Promise<void> {
  await rm(await cacheFolder(), { recursive: true, force: true });
}
