// docs/reference/formats.md describes the format. A change to it takes a new version, and the reader keeps the old ones.
import { randomBytes } from "node:crypto";
import { z } from "zod";

export const magic = Buffer.from("AIRFIELD-BACKUP\n");
export const formatVersion = 1;

/** A frame is closed once it holds this much. */
export const frameBytes = 1024 ** 2;
/** Before and after compression. It bounds what a damaged length can make the reader allocate. */
export const maxFrameBytes = 32 * 1024 ** 2;

export const frameTypes = { manifest: 1, entries: 2, summary: 3 } as const;
export type FrameType = keyof typeof frameTypes;

export const backupManifest = z.object({
  backupId: z.string(),
  clusterId: z.string(),
  clusterName: z.string(),
  createdAt: z.iso.datetime(),
  revision: z.number(),
  spec: z.looseObject({ version: z.string() }),
  keys: z.array(z.object({ name: z.string(), publicPart: z.string(), secret: z.string() })),
});
export type BackupManifest = z.infer<typeof backupManifest>;

export const backupSummary = z.object({ objects: z.number(), dataBytes: z.number() });
export type BackupSummary = z.infer<typeof backupSummary>;

/** The message says what is wrong with the file, as the end of a sentence. */
export class BackupDamaged extends Error {
  override readonly name = "BackupDamaged";
}

/** For one file only: its frames are numbered from 0, and the number is the nonce. */
export function newBackupKey(): string {
  return randomBytes(32).toString("base64");
}

/** All that comes before the frames. The sealed key lets the master key open a file that Postgres has lost. */
export function fileHeader(sealedKey: string): Buffer {
  const numbers = Buffer.alloc(4);
  numbers.writeUInt16BE(formatVersion, 0);
  numbers.writeUInt16BE(Buffer.byteLength(sealedKey), 2);
  return Buffer.concat([magic, numbers, Buffer.from(sealedKey)]);
}
