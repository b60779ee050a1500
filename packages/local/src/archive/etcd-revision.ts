// etcd 3.4 has no --bump-revision. It does start from the revision of its last compaction when that is the higher,
// so this overwrites that number in its bbolt file. Pages of data carry no checksum, and no length changes.
import { closeSync, fsyncSync, openSync, readSync, writeSync } from "node:fs";

const boltMagic = 0xed0cdaed;
const meta = { magic: 16, pageSize: 24, root: 32, transaction: 64, length: 80 };
/** Of a page's header, of an element, and of a bucket's header. */
const headBytes = 16;
const branchFlag = 1;

type Read = (position: number, length: number) => Buffer;

/** Where in the file the value of `key` begins, under the page that begins at `page`. */
function findValue(read: Read, pageSize: number, page: number, key: string): number | undefined {
  const head = read(page, headBytes);
  for (let index = 1; index <= head.readUInt16LE(10); index++) {
    const at = page + index * headBytes;
    const element = read(at, headBytes);
    if (head.readUInt16LE(8) & branchFlag) {
      const found = findValue(read, pageSize, Number(element.readBigUInt64LE(8)) * pageSize, key);
      if (found !== undefined) return found;
      continue;
    }
    const keyAt = at + element.readUInt32LE(4);
    if (read(keyAt, element.readUInt32LE(8)).toString() === key) return keyAt + key.length;
  }
  return undefined;
}

function findCompactionMark(read: Read): number | undefined {
  const first = read(0, meta.length);
  if (first.readUInt32LE(meta.magic) !== boltMagic) return undefined;
  const pageSize = first.readUInt32LE(meta.pageSize);
  const second = read(pageSize, meta.length);
  const newest = second.readBigUInt64LE(meta.transaction) > first.readBigUInt64LE(meta.transaction) ? second : first;
  const bucket = findValue(read, pageSize, Number(newest.readBigUInt64LE(meta.root)) * pageSize, "meta");
  if (bucket === undefined) return undefined;
  // A small bucket has no page of its own, and follows its header.
  const page = Number(read(bucket, headBytes).readBigUInt64LE(0)) * pageSize || bucket + headBytes;
  return findValue(read, pageSize, page, "finishedCompactRev");
}

/** Makes a stopped etcd go on from `revision`, and tell whoever watches from an earlier one to list again. */
export function raiseEtcdRevision(databaseFile: string, revision: number): void {
  const file = openSync(databaseFile, "r+");
  try {
    const position = findCompactionMark((at, length) => {
      const bytes = Buffer.alloc(length);
      readSync(file, bytes, 0, length, at);
      return bytes;
    });
    if (position === undefined) throw new Error(`${databaseFile} is not the file of an etcd that has compacted.`);
    const bytes = Buffer.alloc(8);
    bytes.writeBigUInt64BE(BigInt(revision));
    writeSync(file, bytes, 0, bytes.length, position);
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}
