import { createHash } from "node:crypto";
import {
  chmodSync,
  chownSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import type { GroupFile, GroupFolder } from "@airfield/local/supervisor";

export type HashedFile = GroupFolder & { sha256: string };

const fileMode = 0o600;
const folderMode = 0o700;

export function sha256(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("hex");
}

// Always the same name, so that one left by a crash is found again. Its ending hides it from folder watchers.
function draftOf(path: string): string {
  return join(dirname(path), `.${basename(path)}.draft`);
}

function writeDraft(path: string, content: string | Buffer, flush = false): void {
  rmSync(draftOf(path), { force: true });
  writeFileSync(draftOf(path), content, { mode: fileMode, flag: "wx", flush });
}

export function writePrivate(path: string, content: string | Buffer, { durable = false } = {}): void {
  writeDraft(path, content, durable);
  renameSync(draftOf(path), path);
}

/** Replaces nothing unless every file could be written. */
export function writeFiles(files: readonly GroupFile[]): void {
  const drafted: string[] = [];
  try {
    for (const { path, content, owner } of files) {
      mkdirSync(dirname(path), { recursive: true, mode: folderMode });
      if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`${path} is a folder`);
      drafted.push(draftOf(path));
      writeDraft(path, content);
      if (owner !== undefined) chownSync(draftOf(path), owner.uid, owner.gid);
    }
    for (const { path } of files) renameSync(draftOf(path), path);
  } catch (error) {
    for (const draft of drafted) rmSync(draft, { force: true });
    throw error;
  }
}

export function deleteFile(path: string): void {
  if (!tryStat(statSync, dirname(path))?.isDirectory()) return;
  for (const part of [path, draftOf(path)]) {
    if (tryStat(lstatSync, part)?.isDirectory() === false) rmSync(part);
  }
}

export function makeFolder(folder: GroupFolder): void {
  if (folderIsIntact(folder)) return;
  mkdirSync(folder.path, { recursive: true, mode: folderMode });
  chmodSync(folder.path, folderMode);
  if (folder.owner !== undefined) chownSync(folder.path, folder.owner.uid, folder.owner.gid);
}

function tryStat(stat: (path: string) => Stats, path: string): Stats | undefined {
  try {
    return stat(path);
  } catch {
    return undefined;
  }
}

function hasAccess(stats: Stats, mode: number, owner: GroupFolder["owner"]): boolean {
  return (stats.mode & 0o777) === mode && (owner === undefined || (stats.uid === owner.uid && stats.gid === owner.gid));
}

export function folderIsIntact({ path, owner }: GroupFolder): boolean {
  const stats = tryStat(statSync, path);
  return stats?.isDirectory() === true && hasAccess(stats, folderMode, owner);
}

export function fileIsIntact(file: HashedFile): boolean {
  const stats = tryStat(lstatSync, file.path);
  if (stats?.isFile() !== true || !hasAccess(stats, fileMode, file.owner)) return false;
  return sha256(readFileSync(file.path)) === file.sha256;
}
