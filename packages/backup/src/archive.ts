// An archive of the whole platform is a backup's container, whose entries are pieces of files.
import {
  type Archive,
  type ArchivePiece,
  archiveFormat,
  archiveManifest,
  type EntryPages,
  type Keyring,
  type Sealer,
} from "@airfield/domain";
import { z } from "zod";
import { BackupDamaged, newBackupKey } from "./format.ts";
import { readContainer } from "./read.ts";
import { BackupWriter } from "./write.ts";

const keyContext = "platform-archive";

async function* pagesOf(pieces: Archive["pieces"]): EntryPages {
  for await (const { name, bytes } of pieces) yield [{ key: Buffer.from(name), value: bytes, lease: null }];
}

async function* piecesOf(pages: EntryPages): AsyncGenerator<ArchivePiece> {
  for await (const page of pages)
    yield* page.map(({ key, value }) => ({ name: Buffer.from(key).toString(), bytes: value }));
}

export function writeArchive(sealer: Sealer, { manifest, pieces }: Archive): BackupWriter {
  const key = newBackupKey();
  return new BackupWriter({ key, sealedKey: sealer.seal(key, keyContext), manifest, pages: pagesOf(pieces) });
}

/** Only the end of the pieces shows that the file is whole. */
export function readArchive<Result>(
  bytes: AsyncIterable<Uint8Array>,
  keyring: Pick<Keyring, "unseal">,
  use: (archive: Archive) => Promise<Result>,
): Promise<Result> {
  return readContainer(bytes, { key: (sealed) => keyring.unseal(sealed, keyContext) }, ({ manifest, pages }) => {
    const { format } = z.object({ format: z.number() }).parse(manifest);
    if (format !== archiveFormat) {
      throw new BackupDamaged(`it is an archive of format ${format}, and this Airfield reads format ${archiveFormat}`);
    }
    return use({ manifest: archiveManifest.parse(manifest), pieces: piecesOf(pages) });
  });
}
