import { EventEmitter, once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { AirfieldError, type Logger, notFound, StaleEpochError } from "@airfield/domain";
import { type GroupDeclaration, type GroupStatus, type ReadySpan, supervisedName } from "@airfield/local/supervisor";
import { Group } from "./group.ts";
import { GroupStore } from "./group-store.ts";
import { tailLog } from "./log-file.ts";
import { makeFolder } from "./private-files.ts";
import { Tombstones } from "./tombstones.ts";

/** All groups of one folder, and the rules between them. */
export class Supervisor {
  readonly changes = new EventEmitter<{ group: [name: string] }>().setMaxListeners(0);
  readonly #groups = new Map<string, Group>();
  readonly #groupsDir: string;
  readonly #tombstones: Tombstones;
  readonly #log: Logger;
  #shutdown: Promise<void> | undefined;

  constructor(dir: string, log: Logger) {
    this.#log = log;
    this.#groupsDir = join(dir, "groups");
    this.#tombstones = new Tombstones(join(dir, "tombstones"));
    makeFolder({ path: this.#groupsDir });
    for (const entry of readdirSync(this.#groupsDir, { withFileTypes: true })) {
      if (!entry.isDirectory() || !supervisedName.safeParse(entry.name).success) continue;
      const group = this.#open(entry.name);
      if (this.#tombstones.has(entry.name)) group.remove();
    }
  }

  list(): string[] {
    return [...this.#groups.keys()].sort();
  }

  status(name: string): GroupStatus | null {
    return this.#groups.get(name)?.status() ?? null;
  }

  readySpans(name: string): ReadySpan[] {
    return this.#groups.get(name)?.readiness.spans ?? [];
  }

  /** For the next supervisor. Not at each probe, which would keep an idle machine's disk busy. */
  saveReadiness(): void {
    for (const group of this.#groups.values()) group.saveReadiness();
  }

  declare(declaration: GroupDeclaration, basedOn: number | undefined): GroupStatus {
    const { name, epoch } = declaration;
    this.#refuseWhileShuttingDown();
    if (this.#tombstones.has(name)) throw new StaleEpochError(`${name} was removed, and cannot be declared again.`);
    const existing = this.#groups.get(name);
    existing?.refuseOlder(epoch);
    if (basedOn !== undefined && basedOn !== (existing?.record.version ?? 0)) {
      throw new AirfieldError("conflict", `${name} has changed since it was read. Read it again.`);
    }
    this.#refuseTakenClaims(declaration);
    const group = existing ?? this.#open(name);
    group.declare(declaration);
    return group.status();
  }

  deleteFile(name: string, epoch: number, path: string): void {
    const group = this.#groups.get(name);
    group?.refuseOlder(epoch);
    group?.deleteFile(epoch, path);
  }

  remove(name: string, epoch: number): "stopping" | "gone" {
    const group = this.#groups.get(name);
    if (!this.#tombstones.has(name)) group?.refuseOlder(epoch);
    this.#tombstones.add(name);
    group?.remove();
    return group === undefined || group.gone ? "gone" : "stopping";
  }

  start(name: string): void {
    this.#refuseWhileShuttingDown();
    this.#find(name).setMode("running");
  }

  async stop(name: string): Promise<void> {
    const group = this.#find(name);
    group.setMode("stopped");
    await this.#untilStopped(group);
  }

  tail(name: string, process: string, lines: number): string[] {
    const statuses = this.#groups.get(name)?.processes.statuses();
    const status = statuses?.find((each) => each.name === process);
    return status === undefined ? [] : tailLog(status.logPath, lines);
  }

  capLogs(): void {
    for (const member of [...this.#groups.values()].flatMap((group) => group.processes.members)) {
      try {
        member.capLog();
      } catch (error) {
        this.#log.warn({ error, path: member.logPath }, "Cannot keep the older part of a log");
      }
    }
  }

  shutDown(): Promise<void> {
    // Deferred, so that no group is resumed by the changes that the first stops report.
    this.#shutdown ??= Promise.resolve()
      .then(() => this.#stopInOrder())
      .catch((error) => {
        this.#shutdown = undefined;
        throw error;
      });
    return this.#shutdown;
  }

  /** For when the records are lost, so that no later supervisor could find the processes. */
  killEverything(): void {
    for (const group of this.#groups.values()) group.processes.kill();
  }

  async #stopInOrder(): Promise<void> {
    const stages = Map.groupBy(this.#groups.values(), ({ record }) => record.declaration.stopOrder);
    for (const [, groups] of [...stages].sort(([left], [right]) => left - right)) {
      const remaining = groups.filter(({ gone }) => !gone);
      for (const group of remaining) group.shutDown();
      await Promise.all(remaining.map((group) => this.#untilStopped(group)));
    }
  }

  async #untilStopped(group: Group): Promise<void> {
    while (group.record.mode !== "running" && group.processes.anyRunning) await once(this.changes, "group");
  }

  #open(name: string): Group {
    const group = new Group(new GroupStore(this.#groupsDir, name, this.#log), this.#log, () => {
      if (group.gone) this.#groups.delete(name);
      this.changes.emit("group", name);
      queueMicrotask(() => this.resumeDormant());
    });
    this.#groups.set(name, group);
    return group;
  }

  /** One whose record cannot be written, as on a full disk, waits for the next call. */
  resumeDormant(): void {
    if (this.#shutdown !== undefined) return;
    for (const group of this.#groups.values()) {
      const { mode, declaration } = group.record;
      if (mode !== "dormant" || !(declaration.resumeAfter ?? []).every((name) => this.#hasComeUp(name))) continue;
      try {
        group.setMode("running");
      } catch (error) {
        this.#log.error({ error, group: declaration.name }, "Cannot resume the group");
      }
    }
  }

  // One that cannot come up holds nobody back, since not every waiting group depends on it.
  #hasComeUp(name: string): boolean {
    const statuses = this.#groups.get(name)?.processes.statuses();
    if (statuses === undefined) return true;
    return statuses.length > 0 && statuses.every(({ ready, crash, state }) => ready || (crash && state !== "stopped"));
  }

  #find(name: string): Group {
    const group = this.#groups.get(name);
    if (group === undefined) throw notFound("group", name);
    return group;
  }

  #refuseWhileShuttingDown(): void {
    if (this.#shutdown !== undefined) throw new AirfieldError("unavailable", "The supervisor is shutting down.");
  }

  #refuseTakenClaims({ name, claims }: GroupDeclaration): void {
    for (const [holder, { record }] of this.#groups) {
      const taken = holder === name ? undefined : record.declaration.claims.find((claim) => claims.includes(claim));
      if (taken !== undefined) throw new AirfieldError("conflict", `The ${taken} is still held by ${holder}.`);
    }
  }
}
