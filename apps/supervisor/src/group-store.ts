import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Logger } from "@airfield/domain";
import { type Confirming, type GroupDeclaration, groupDeclaration } from "@airfield/local/supervisor";
import { type HashedFile, makeFolder, sha256, writePrivate } from "./private-files.ts";
import { currentBootId } from "./process-table.ts";
import type { LoggedSpan } from "./readiness-log.ts";
import type { ProcessRecord } from "./supervised-process.ts";

/** Without the files' contents, so that no key lies on the disk twice. */
export type StoredDeclaration = Omit<GroupDeclaration, "files" | "epoch"> & { files: HashedFile[] };

/** What was asked for. It must survive a power cut. */
export interface GroupRecord {
  declaration: StoredDeclaration;
  epoch: number;
  version: number;
  /** `dormant` waits for the groups of `resumeAfter`. */
  mode: "running" | "stopped" | "dormant";
  bootId: string;
  /** Everything that may be on the disk for this group, declared or not. */
  owned: { files: string[]; folders: string[] };
}

/** What is running. It only matters within one boot. */
export interface ActivityRecord {
  processes: ProcessRecord[];
  confirmed: Confirming | null;
}

export function storedForm({ epoch: _, files, ...rest }: GroupDeclaration): StoredDeclaration {
  const hashed = files.map(({ content, ...file }) => ({ ...file, sha256: sha256(content) }));
  return { ...rest, files: hashed };
}

export class GroupStore {
  readonly #name: string;
  readonly #dir: string;
  readonly #log: Logger;
  readonly #lastWritten = new Map<string, string>();

  constructor(groupsDir: string, name: string, log: Logger) {
    this.#name = name;
    this.#dir = join(groupsDir, name);
    this.#log = log;
  }

  logPath(process: string): string {
    return join(this.#dir, `${process}.log`);
  }

  readGroup(): GroupRecord {
    return (
      this.#read<GroupRecord>("group.json") ?? {
        declaration: storedForm(groupDeclaration.parse({ name: this.#name })),
        epoch: 0,
        version: 0,
        mode: "running",
        bootId: currentBootId,
        owned: { files: [], folders: [] },
      }
    );
  }

  readActivity(): ActivityRecord {
    return this.#read<ActivityRecord>("activity.json") ?? { processes: [], confirmed: null };
  }

  readReadiness(): LoggedSpan[] {
    return this.#read<LoggedSpan[]>("readiness.json") ?? [];
  }

  /** A failure only leaves the next supervisor knowing less. A folder that was deleted stays so. */
  writeReadiness(spans: LoggedSpan[]): void {
    try {
      if (existsSync(this.#dir)) this.#write("readiness.json", spans, false);
    } catch (error) {
      this.#log.warn({ error, group: this.#name }, "Cannot record when the group was ready");
    }
  }

  writeGroup(record: GroupRecord): void {
    this.#write("group.json", record, true);
  }

  /** A failure is only logged: the processes that already run must stay supervised. */
  writeActivity(record: ActivityRecord): boolean {
    try {
      this.#write("activity.json", record, false);
      return true;
    } catch (error) {
      this.#log.error({ error, group: this.#name }, "Cannot record the group's processes, so none is started");
      return false;
    }
  }

  delete(): void {
    rmSync(this.#dir, { recursive: true, force: true });
  }

  #read<Content>(file: string): Content | undefined {
    const path = join(this.#dir, file);
    if (!existsSync(path)) return undefined;
    try {
      const text = readFileSync(path, "utf8");
      this.#lastWritten.set(file, text);
      return JSON.parse(text);
    } catch {
      // The parser's message would quote the file, which holds environments.
      this.#log.warn({ path }, "Ignoring a record that cannot be read");
      return undefined;
    }
  }

  #write(file: string, record: object, durable: boolean): void {
    const text = JSON.stringify(record);
    if (this.#lastWritten.get(file) === text) return;
    makeFolder({ path: this.#dir });
    writePrivate(join(this.#dir, file), text, { durable });
    this.#lastWritten.set(file, text);
  }
}
