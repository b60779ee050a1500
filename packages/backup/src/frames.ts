import { createCipheriv, createDecipheriv } from "node:crypto";
import { promisify } from "node:util";
import { constants, zstdCompress, zstdDecompress } from "node:zlib";
import type { ByteReader } from "./byte-reader.ts";
import { BackupDamaged, type FrameType, frameBytes, frameTypes, maxFrameBytes } from "./format.ts";

const compress = promisify(zstdCompress);
const decompress = promisify(zstdDecompress);

const cipherName = "aes-256-gcm";
const headBytes = 5;
const tagBytes = 16;
// In chunks of the default 16 KiB, each frame would make dozens of trips to the thread pool.
const chunkSize = frameBytes / 4;

/** One file's frames, in order. Each is bound to its place and to the file's header, so none can be moved or swapped. */
export class Frames {
  private readonly key: Buffer;
  private readonly header: Buffer;
  private count = 0;

  constructor(key: string, header: Buffer) {
    this.key = Buffer.from(key, "base64");
    this.header = header;
  }

  /** The frame takes its number at the call, so several may be under way at once. */
  async seal(type: FrameType, content: Buffer): Promise<Buffer[]> {
    if (content.length > maxFrameBytes - frameBytes) throw new Error("An object is too large for a backup.");
    const nonce = this.nextNonce();
    const packed = await compress(content, { chunkSize, params: { [constants.ZSTD_c_compressionLevel]: 1 } });
    const head = Buffer.alloc(headBytes);
    head.writeUInt8(frameTypes[type], 0);
    head.writeUInt32BE(packed.length, 1);
    const cipher = createCipheriv(cipherName, this.key, nonce).setAAD(Buffer.concat([this.header, head]));
    const body = cipher.update(packed);
    cipher.final();
    return [head, body, cipher.getAuthTag()];
  }

  async open(source: ByteReader): Promise<{ type: number; content: Buffer }> {
    const nonce = this.nextNonce();
    const altered = new BackupDamaged(`frame ${this.count} was altered, or the key is another backup's`);
    const head = await source.take(headBytes);
    const length = head.readUInt32BE(1);
    if (length > maxFrameBytes) throw altered;
    const decipher = createDecipheriv(cipherName, this.key, nonce, { authTagLength: tagBytes });
    const packed = decipher.setAAD(Buffer.concat([this.header, head])).update(await source.take(length));
    decipher.setAuthTag(await source.take(tagBytes));
    try {
      decipher.final();
    } catch {
      throw altered;
    }
    return {
      type: head.readUInt8(0),
      content: await decompress(packed, { chunkSize, maxOutputLength: maxFrameBytes }),
    };
  }

  private nextNonce(): Buffer {
    const nonce = Buffer.alloc(12);
    nonce.writeUInt32BE(this.count++, 8);
    return nonce;
  }
}
