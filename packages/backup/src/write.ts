import { createHash } from "node:crypto";
import type { ArchiveManifest, EntryPages, StoredEntry } from "@airfield/domain";
import { encodedLength, encodeEntries } from "./entries.ts";
import { type BackupManifest, type BackupSummary, type FrameType, fileHeader, frameBytes } from "./format.ts";
import { Frames } from "./frames.ts";

export interface BackupContent {
  key: string;
  sealedKey: string;
  manifest: BackupManifest | ArchiveManifest;
  pages: EntryPages;
}

/** A backup file as a stream. It holds a few frames at a time, however large the cluster. */
export class BackupWriter implements AsyncIterable<Buffer> {
  private readonly content: BackupContent;
  private readonly summary: BackupSummary = { objects: 0, dataBytes: 0 };
  private readonly hash = createHash("sha256");
  private fileBytes = 0;

  constructor(content: BackupContent) {
    this.content = content;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Buffer> {
    const header = fileHeader(this.content.sealedKey);
    const frames = new Frames(this.content.key, header);
    let sealing = Promise.resolve([header]);
    for await (const [type, plain] of this.plainFrames()) {
      // One frame is compressed while the one before is stored and the next is read.
      const before = sealing;
      sealing = frames.seal(type, plain);
      sealing.catch(() => undefined);
      yield* this.counted(await before);
    }
    yield* this.counted(await sealing);
  }

  /** Once the stream has ended. */
  result(): BackupSummary & { fileBytes: number; sha256: string } {
    return { ...this.summary, fileBytes: this.fileBytes, sha256: this.hash.digest("hex") };
  }

  private counted(parts: Buffer[]): Buffer[] {
    for (const part of parts) {
      this.hash.update(part);
      this.fileBytes += part.length;
    }
    return parts;
  }

  private async *plainFrames(): AsyncGenerator<[FrameType, Buffer]> {
    yield ["manifest", Buffer.from(JSON.stringify(this.content.manifest))];
    let gathered: StoredEntry[] = [];
    let bytes = 0;
    for await (const page of this.content.pages) {
      for (const entry of page) {
        this.summary.objects += 1;
        this.summary.dataBytes += entry.key.length + entry.value.length;
        gathered.push(entry);
        bytes += encodedLength(entry);
        if (bytes < frameBytes) continue;
        yield ["entries", encodeEntries(gathered)];
        gathered = [];
        bytes = 0;
      }
    }
    if (gathered.length > 0) yield ["entries", encodeEntries(gathered)];
    yield ["summary", Buffer.from(JSON.stringify(this.summary))];
  }
}
