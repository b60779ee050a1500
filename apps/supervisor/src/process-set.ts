import type { ProcessDeclaration, ProcessStatus } from "@airfield/local/supervisor";
import { freshHistory } from "./crash-history.ts";
import { deleteLog } from "./log-file.ts";
import { isRunning, killProcessGroup } from "./process-table.ts";
import { type Course, type ProcessOwner, type ProcessRecord, SupervisedProcess } from "./supervised-process.ts";

/** The processes of one group: those declared, and those left out that have not exited yet. */
export class ProcessSet {
  readonly #members = new Map<string, SupervisedProcess>();
  readonly #logPath: (name: string) => string;
  readonly #owner: ProcessOwner;
  #declared = new Set<string>();

  constructor(records: ProcessRecord[], logPath: (name: string) => string, owner: ProcessOwner) {
    this.#logPath = logPath;
    this.#owner = owner;
    for (const record of records) this.#add(record);
  }

  get members(): SupervisedProcess[] {
    return [...this.#members.values()];
  }

  get anyRunning(): boolean {
    return this.members.some(({ record }) => record.run !== null);
  }

  /** The files that a process needs, be it running or yet to start. */
  get keptFiles(): string[] {
    return this.members.flatMap(({ record }) => [
      ...record.declaration.keepsFiles,
      ...(record.run?.declaration.keepsFiles ?? []),
    ]);
  }

  statuses(): ProcessStatus[] {
    return [...this.#members].map(([name, member]) => ({ ...member.status(), declared: this.#declared.has(name) }));
  }

  /** With `stopWithinMs` every process stops; otherwise exactly the declared ones run. */
  steer(declarations: readonly ProcessDeclaration[], stopWithinMs: number | undefined): void {
    this.#declared = new Set(declarations.map(({ name }) => name));
    for (const declaration of declarations) {
      const member = this.#members.get(declaration.name);
      if (member === undefined) this.#add({ declaration, history: freshHistory(), run: null });
      else member.redeclare(declaration);
    }
    for (const [name, member] of this.#members) {
      member.steer(this.#course(member.record.declaration, stopWithinMs));
      if (this.#declared.has(name) || member.record.run !== null) continue;
      deleteLog(member.logPath);
      this.#members.delete(name);
    }
  }

  kill(): void {
    for (const { record } of this.members) {
      if (record.run !== null && isRunning(record.run.identity)) killProcessGroup(record.run.identity);
    }
  }

  #course({ name, startAfter }: ProcessDeclaration, stopWithinMs: number | undefined): Course {
    if (stopWithinMs !== undefined || !this.#declared.has(name)) {
      return { to: "stop", maxGraceMs: stopWithinMs ?? Number.POSITIVE_INFINITY };
    }
    const free = startAfter.length === 0 || startAfter.some((other) => this.#members.get(other)?.status().ready);
    return { to: free ? "run" : "hold" };
  }

  #add(record: ProcessRecord): void {
    const { name } = record.declaration;
    this.#members.set(name, new SupervisedProcess(record, this.#logPath(name), this.#owner));
  }
}
