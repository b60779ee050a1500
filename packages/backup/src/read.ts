import type { EntryPages, StoredEntry } from "@airfield/domain";
import { ByteReader } from "./byte-reader.ts";
import { decodeEntries } from "./entries.ts";
import {
  BackupDamaged,
  type BackupManifest,
  backupManifest,
  backupSummary,
  formatVersion,
  frameTypes,
  magic,
} from "./format.ts";
import { Frames } from "./frames.ts";

export interface OpenedBackup<Manifest = BackupManifest> {
  manifest: Manifest;
  /** Every page is authentic, but only their end shows that the file is whole. */
  pages: EntryPages;
}

export interface BackupAccess {
  /** Gives the file's key. It is handed the sealed copy from the header. */
  key(sealedKey: string): string;
  /** Checked at the end, when it is known. */
  sha256?: string;
}

async function readHeader(source: ByteReader): Promise<{ header: Buffer; sealedKey: string }> {
  const start = await source.take(magic.length + 4);
  if (!start.subarray(0, magic.length).equals(magic)) throw new BackupDamaged("it does not begin as a backup does");
  const version = start.readUInt16BE(magic.length);
  if (version !== formatVersion) {
    throw new BackupDamaged(`it claims format ${version}, and this Airfield reads only format ${formatVersion}`);
  }
  const sealedKey = await source.take(start.readUInt16BE(magic.length + 2));
  return { header: Buffer.concat([start, sealedKey]), sealedKey: sealedKey.toString() };
}

async function* readPages(source: ByteReader, frames: Frames, sha256?: string): AsyncGenerator<StoredEntry[]> {
  let objects = 0;
  let frame = await frames.open(source);
  for (; frame.type === frameTypes.entries; frame = await frames.open(source)) {
    const entries = decodeEntries(frame.content);
    objects += entries.length;
    yield entries;
  }
  const summary = backupSummary.parse(JSON.parse(frame.content.toString()));
  if (summary.objects !== objects) throw new BackupDamaged(`it has ${objects} of its ${summary.objects} objects`);
  if (!(await source.atEnd())) throw new BackupDamaged("something was added after its end");
  if (sha256 !== undefined && source.sha256() !== sha256) throw new BackupDamaged("its checksum differs");
}

/** Hands the content to `use`, and closes the stream after it. Throws BackupDamaged at the first flaw. */
export async function readContainer<Result>(
  bytes: AsyncIterable<Uint8Array>,
  access: BackupAccess,
  use: (content: OpenedBackup<unknown>) => Promise<Result>,
): Promise<Result> {
  const source = new ByteReader(bytes);
  try {
    const { header, sealedKey } = await readHeader(source);
    const frames = new Frames(access.key(sealedKey), header);
    const manifest: unknown = JSON.parse((await frames.open(source)).content.toString());
    return await use({ manifest, pages: readPages(source, frames, access.sha256) });
  } finally {
    await source.close();
  }
}

export function readBackup<Result>(
  bytes: AsyncIterable<Uint8Array>,
  access: BackupAccess,
  use: (backup: OpenedBackup) => Promise<Result>,
): Promise<Result> {
  return readContainer(bytes, access, ({ manifest, pages }) =>
    use({ manifest: backupManifest.parse(manifest), pages }),
  );
}
