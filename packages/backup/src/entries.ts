import type { StoredEntry } from "@airfield/domain";

// Key length, value length, lease id, seconds left.
const headBytes = 4 + 4 + 8 + 4;

export function encodedLength({ key, value }: StoredEntry): number {
  return headBytes + key.length + value.length;
}

export function encodeEntries(entries: readonly StoredEntry[]): Buffer {
  const bytes = Buffer.allocUnsafe(entries.reduce((sum, entry) => sum + encodedLength(entry), 0));
  let at = 0;
  for (const { key, value, lease } of entries) {
    at = bytes.writeUInt32BE(key.length, at);
    at = bytes.writeUInt32BE(value.length, at);
    at = bytes.writeBigInt64BE(BigInt(lease?.id ?? 0), at);
    at = bytes.writeUInt32BE(lease?.seconds ?? 0, at);
    bytes.set(key, at);
    bytes.set(value, at + key.length);
    at += key.length + value.length;
  }
  return bytes;
}

export function decodeEntries(bytes: Buffer): StoredEntry[] {
  const entries: StoredEntry[] = [];
  for (let at = 0; at < bytes.length; ) {
    const valueAt = at + headBytes + bytes.readUInt32BE(at);
    const end = valueAt + bytes.readUInt32BE(at + 4);
    const id = bytes.readBigInt64BE(at + 8);
    const lease = id === 0n ? null : { id: String(id), seconds: bytes.readUInt32BE(at + 16) };
    entries.push({ key: bytes.subarray(at + headBytes, valueAt), value: bytes.subarray(valueAt, end), lease });
    at = end;
  }
  return entries;
}
