import { rmSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { type Logger, StaleEpochError } from "@airfield/domain";
import type { GroupDeclaration, GroupStatus } from "@airfield/local/supervisor";
import { Confirmation } from "./confirmation.ts";
import { type GroupRecord, type GroupStore, storedForm } from "./group-store.ts";
import { deleteFile, fileIsIntact, folderIsIntact, makeFolder, writeFiles } from "./private-files.ts";
import { ProcessSet } from "./process-set.ts";
import { currentBootId } from "./process-table.ts";
import { ReadinessLog } from "./readiness-log.ts";

function withPaths(paths: string[], more: readonly { path: string }[]): string[] {
  return [...new Set([...paths, ...more.map(({ path }) => path)])];
}

/** Brings one group's files and processes in line with its record. */
export class Group {
  readonly processes: ProcessSet;
  readonly readiness: ReadinessLog;
  readonly #store: GroupStore;
  readonly #log: Logger;
  readonly #onChange: () => void;
  readonly #confirmation: Confirmation;
  #record: GroupRecord;
  #maxGraceMs = Number.POSITIVE_INFINITY;
  #removal: "none" | "begun" | "done" = "none";
  #scheduled = false;
  #reported = "";

  constructor(store: GroupStore, log: Logger, onChange: () => void) {
    this.#store = store;
    this.#log = log;
    this.#onChange = onChange;
    this.#record = store.readGroup();
    if (this.#record.bootId !== currentBootId) {
      this.#record = { ...this.#record, bootId: currentBootId, mode: this.#restingMode() };
    }
    const { processes, confirmed } = store.readActivity();
    const changed = (): void => this.#convergeSoon();
    this.#confirmation = new Confirmation(confirmed, changed);
    this.readiness = new ReadinessLog(store.readReadiness());
    this.processes = new ProcessSet(processes, (name) => store.logPath(name), {
      save: () => this.#save(),
      changed,
      probed: (name, passed) => this.readiness.note(name, passed),
    });
    changed();
  }

  get record(): Readonly<GroupRecord> {
    return this.#record;
  }

  get gone(): boolean {
    return this.#removal === "done";
  }

  refuseOlder(epoch: number): void {
    const { declaration, epoch: newest } = this.#record;
    if (epoch < newest) throw new StaleEpochError(`${declaration.name} is at epoch ${newest}, so ${epoch} is refused.`);
  }

  declare(wanted: GroupDeclaration): void {
    const declaration = storedForm(wanted);
    const { declaration: former, owned, version } = this.#record;
    // Paths go on record before they exist, and processes only after their files do: a crash between loses nothing.
    const paths = { files: withPaths(owned.files, wanted.files), folders: withPaths(owned.folders, wanted.folders) };
    this.#update({ epoch: wanted.epoch, owned: paths });
    for (const folder of wanted.folders) makeFolder(folder);
    const outdated = declaration.files.filter((file) => !fileIsIntact(file));
    const repairs = outdated.some((file) => former.files.some((known) => isDeepStrictEqual(file, known)));
    if (repairs) this.#confirmation.forget();
    writeFiles(wanted.files.filter(({ path }) => outdated.some((file) => file.path === path)));
    if (!isDeepStrictEqual(declaration, former)) this.#update({ declaration, version: version + 1 });
    this.#converge();
  }

  deleteFile(epoch: number, path: string): void {
    this.#update({ epoch });
    if (this.#record.owned.files.includes(path)) deleteFile(path);
  }

  setMode(mode: GroupRecord["mode"]): void {
    this.#update({ mode });
    if (mode === "running") for (const member of this.processes.members) member.endBackoff();
    this.#converge();
  }

  shutDown(): void {
    this.#maxGraceMs = Math.min(this.#maxGraceMs, this.#record.declaration.shutdownGraceMs ?? this.#maxGraceMs);
    this.setMode(this.#restingMode());
  }

  remove(): void {
    if (this.#removal === "none") this.#removal = "begun";
    this.#maxGraceMs = 0;
    this.#converge();
  }

  saveReadiness(): void {
    this.#store.writeReadiness(this.readiness.spans);
  }

  status(): GroupStatus {
    const { declaration, epoch, version, mode } = this.#record;
    const { name, folders, files, confirmation, memo } = declaration;
    const drifted = [
      ...folders.filter((each) => !folderIsIntact(each)),
      ...files.filter((each) => !fileIsIntact(each)),
    ];
    return {
      name,
      epoch,
      version,
      stopped: mode !== "running",
      removing: this.#removal !== "none",
      drifted: drifted.map(({ path }) => path),
      confirmed: this.#confirmation.holds(confirmation),
      processes: this.processes.statuses(),
      memo,
    };
  }

  #restingMode(): GroupRecord["mode"] {
    return this.#record.mode !== "stopped" && this.#record.declaration.resumeAfter !== undefined
      ? "dormant"
      : "stopped";
  }

  #update(change: Partial<GroupRecord>): void {
    const record = { ...this.#record, ...change };
    this.#store.writeGroup(record);
    this.#record = record;
  }

  #save(): boolean {
    const processes = this.processes.members.map(({ record }) => record);
    return this.#store.writeActivity({ processes, confirmed: this.#confirmation.passed });
  }

  #convergeSoon(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    queueMicrotask(() => {
      this.#scheduled = false;
      try {
        this.#converge();
      } catch (error) {
        this.#log.error({ error, group: this.#record.declaration.name }, "Cannot bring the group in line");
      }
    });
  }

  #converge(): void {
    if (this.gone) return;
    const { declaration, mode, version } = this.#record;
    const active = mode === "running" && this.#removal === "none";
    this.processes.steer(declaration.processes, active ? undefined : this.#maxGraceMs);
    const statuses = this.processes.statuses();
    this.#confirmation.pursue(active ? declaration.confirmation : undefined);
    this.#save();
    if (this.#removal === "none") this.#deleteUnneededFiles();
    else if (!this.processes.anyRunning) this.#deleteEverything();
    const report = JSON.stringify([version, mode, this.#removal, this.#confirmation.passed, statuses]);
    if (report === this.#reported) return;
    this.#reported = report;
    this.#onChange();
  }

  #deleteUnneededFiles(): void {
    const { declaration, owned } = this.#record;
    const needed = new Set(withPaths(this.processes.keptFiles, declaration.files));
    const unneeded = owned.files.filter((path) => !needed.has(path));
    if (unneeded.length === 0) return;
    for (const path of unneeded) deleteFile(path);
    this.#update({ owned: { ...owned, files: owned.files.filter((path) => needed.has(path)) } });
  }

  #deleteEverything(): void {
    for (const path of this.#record.owned.files) deleteFile(path);
    for (const path of this.#record.owned.folders) rmSync(path, { recursive: true, force: true });
    this.#store.delete();
    this.#removal = "done";
  }
}
