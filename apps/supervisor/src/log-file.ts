import { closeSync, fstatSync, openSync, readSync, rmSync, statSync, truncateSync } from "node:fs";
import { writePrivate } from "./private-files.ts";

const maxTailBytes = 1024 * 1024;

function olderPart(path: string): string {
  return `${path}.1`;
}

export function logSize(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

/** The last `maxBytes` after `offset`, from the start of a line where there is one. */
function readEnd(path: string, maxBytes: number, offset = 0): Buffer {
  if (logSize(path) <= offset) return Buffer.alloc(0);
  const file = openSync(path, "r");
  try {
    const { size } = fstatSync(file);
    const start = Math.max(offset, size - maxBytes);
    const buffer = Buffer.alloc(Math.max(0, size - start));
    const bytes = buffer.subarray(0, readSync(file, buffer, { position: start }));
    return start > offset ? bytes.subarray(bytes.subarray(0, -1).indexOf("\n") + 1) : bytes;
  } finally {
    closeSync(file);
  }
}

/** With an offset, only what the current part holds after it. */
export function tailLog(path: string, lines: number, offset?: number): string[] {
  const current = readEnd(path, maxTailBytes, offset);
  const room = offset === undefined ? maxTailBytes - logSize(path) : 0;
  const text = Buffer.concat(room > 0 ? [readEnd(olderPart(path), room), current] : [current]).toString();
  return text === "" || lines === 0 ? [] : text.replace(/\n$/, "").split("\n").slice(-lines);
}

/** Copies and truncates, since the process keeps the file open. Says whether it did. */
export function capLog(path: string, maxBytes: number): boolean {
  const partBytes = Math.floor(maxBytes / 2);
  if (logSize(path) <= partBytes) return false;
  try {
    writePrivate(olderPart(path), readEnd(path, partBytes));
  } finally {
    // A full disk must not keep the log from shrinking.
    truncateSync(path);
  }
  return true;
}

export function deleteLog(path: string): void {
  for (const part of [path, olderPart(path)]) rmSync(part, { force: true });
}
