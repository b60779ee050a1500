import type { ProcessDeclaration } from "@airfield/local/supervisor";
import { provenAfterMs } from "./crash-history.ts";
import type { Exit } from "./gated-spawn.ts";
import { followReadiness, untilFails } from "./probe.ts";
import { isRunning, killProcessGroup, type ProcessIdentity, signalProcess } from "./process-table.ts";

/** One life of a process, as it is stored. */
export interface RunRecord {
  identity: ProcessIdentity;
  /** What it was started from. */
  declaration: ProcessDeclaration;
  logOffset: number;
  ready: boolean;
  wasReady: boolean;
  /** When it is killed, once it was asked to stop. */
  killAt: number | null;
}

export interface RunEvents {
  changed(): void;
  stayedReady(): void;
  probed(passed: boolean): void;
  exited(exit: Exit): void;
}

export const unobservedExit: Exit = {
  description: "unknown cause: another supervisor had started it",
  byItself: false,
};
const adoptedPollMs = 100;

/** Only a parent is told of an exit. */
export function pollForExit(identity: ProcessIdentity): Promise<Exit> {
  return new Promise((resolve) => {
    const timer = setInterval(() => {
      if (isRunning(identity)) return;
      clearInterval(timer);
      resolve(unobservedExit);
    }, adoptedPollMs);
  });
}

/** Probes and stops one running process. */
export class Run {
  readonly record: RunRecord;
  readonly #events: RunEvents;
  #probing = new AbortController();
  #killTimer: NodeJS.Timeout | undefined;
  #provenTimer: NodeJS.Timeout | undefined;
  #hung = false;
  #answered = false;

  constructor(record: RunRecord, exit: Promise<Exit>, events: RunEvents) {
    this.record = record;
    this.#events = events;
    void exit.then((cause) => {
      this.#stopProbing();
      clearTimeout(this.#killTimer);
      killProcessGroup(record.identity);
      events.exited(this.#hung ? { description: "killed after failing its liveness probe", byItself: false } : cause);
    });
    if (record.killAt !== null) this.#killAt(record.killAt);
  }

  get answering(): boolean {
    return this.#answered && !this.record.wasReady;
  }

  /** Starts probing, or changes to the probes of a declaration with the same command line. */
  probe(declaration: ProcessDeclaration): void {
    if (this.record.killAt !== null) return;
    this.#stopProbing();
    this.#probing = new AbortController();
    this.record.declaration = declaration;
    if (this.record.wasReady) void this.#followLiveness();
    if (this.record.ready) this.#setReady(true);
    const events = { changed: (ready: boolean) => this.#setReady(ready), declined: () => this.#noteAnswer() };
    void followReadiness(declaration, this.record, { ...events, tried: this.#events.probed }, this.#probing.signal);
  }

  /** A further call can only shorten the grace: many programs take a second signal as an order to quit at once. */
  stop(maxGraceMs: number): void {
    const { identity, declaration, killAt } = this.record;
    const graceMs = Math.min(maxGraceMs, declaration.stopGraceMs);
    const deadline = Date.now() + graceMs;
    if (killAt !== null && killAt <= deadline) return;
    this.#stopProbing();
    // Its last probe may be older than its successor's first, which would look like a break.
    if (this.record.ready) this.#events.probed(true);
    this.record.ready = false;
    this.#killAt(deadline);
    this.#events.changed();
    if (killAt === null && graceMs > 0) signalProcess(identity, declaration.stopSignal);
  }

  #killAt(time: number): void {
    this.record.killAt = time;
    clearTimeout(this.#killTimer);
    const kill = (): void => signalProcess(this.record.identity, "SIGKILL");
    this.#killTimer = setTimeout(kill, Math.max(0, time - Date.now()));
  }

  #stopProbing(): void {
    this.#probing.abort();
    clearTimeout(this.#provenTimer);
  }

  #noteAnswer(): void {
    if (this.#answered) return;
    this.#answered = true;
    this.#events.changed();
  }

  #setReady(ready: boolean): void {
    const first = ready && !this.record.wasReady;
    this.record.ready = ready;
    this.record.wasReady ||= ready;
    clearTimeout(this.#provenTimer);
    if (ready) this.#provenTimer = setTimeout(() => this.#events.stayedReady(), provenAfterMs);
    if (first) void this.#followLiveness();
    this.#events.changed();
  }

  async #followLiveness(): Promise<void> {
    const { identity, declaration } = this.record;
    const { signal } = this.#probing;
    if (declaration.liveness === undefined || !(await untilFails(declaration.liveness, { signal }))) return;
    this.#hung = true;
    signalProcess(identity, "SIGKILL");
  }
}
