import { createHash } from "node:crypto";
import { BackupDamaged } from "./format.ts";

/** Exact numbers of bytes from a stream, however it is cut up, and the checksum of all that was read. */
export class ByteReader {
  private readonly chunks: AsyncIterator<Uint8Array>;
  private readonly hash = createHash("sha256");
  private held: Uint8Array = new Uint8Array(0);

  constructor(source: AsyncIterable<Uint8Array>) {
    this.chunks = source[Symbol.asyncIterator]();
  }

  async take(length: number): Promise<Buffer> {
    const bytes = Buffer.allocUnsafe(length);
    for (let filled = 0; filled < length; ) {
      if (await this.atEnd()) throw new BackupDamaged("it is cut short");
      const part = this.held.subarray(0, length - filled);
      bytes.set(part, filled);
      filled += part.length;
      this.held = this.held.subarray(part.length);
    }
    return bytes;
  }

  async atEnd(): Promise<boolean> {
    while (this.held.length === 0) {
      const { done, value } = await this.chunks.next();
      if (done) return true;
      this.hash.update(value);
      this.held = value;
    }
    return false;
  }

  sha256(): string {
    return this.hash.digest("hex");
  }

  async close(): Promise<void> {
    await this.chunks.return?.();
  }
}
