import { isDeepStrictEqual } from "node:util";
import { errorMessage } from "@airfield/domain";
import type { ProcessDeclaration, ProcessStatus } from "@airfield/local/supervisor";
import * as crashes from "./crash-history.ts";
import { type Exit, spawnGated } from "./gated-spawn.ts";
import { capLog, logSize, tailLog } from "./log-file.ts";
import { pause, untilPasses } from "./probe.ts";
import { currentBootId, isRunning, killProvenLeftovers } from "./process-table.ts";
import { pollForExit, Run, type RunRecord, unobservedExit } from "./run.ts";

export interface ProcessRecord {
  declaration: ProcessDeclaration;
  history: crashes.CrashHistory;
  run: RunRecord | null;
}

export interface ProcessOwner {
  /** Stores every record at once, and says whether it could. */
  save(): boolean;
  /** Stores and reports the change, and calls `steer` again, all soon. */
  changed(): void;
  probed(process: string, passed: boolean): void;
}

/** `hold` lets a process run on but starts none. */
export type Course = { to: "run" | "hold" } | { to: "stop"; maxGraceMs: number };

const crashLog = { lines: 20, lineLength: 2000 };

const unrecorded: Exit = {
  description: "not started, since the supervisor cannot write to its disk",
  byItself: false,
  neverRan: true,
};

function sameCommandLine(left: ProcessDeclaration, right: ProcessDeclaration): boolean {
  return (["command", "args", "env", "cwd", "user"] as const).every((key) => isDeepStrictEqual(left[key], right[key]));
}

/** One name in a group, across starts, crashes and replacements. At most one process runs under it. */
export class SupervisedProcess {
  readonly logPath: string;
  readonly #owner: ProcessOwner;
  #declaration: ProcessDeclaration;
  #history: crashes.CrashHistory;
  #run: Run | undefined;
  #starting: AbortController | undefined;
  #wanted = false;

  constructor({ declaration, history, run }: ProcessRecord, logPath: string, owner: ProcessOwner) {
    this.logPath = logPath;
    this.#owner = owner;
    this.#declaration = declaration;
    this.#history = history;
    if (run === null) return;
    if (isRunning(run.identity)) {
      this.#follow(run, pollForExit(run.identity)).probe(run.declaration);
    } else if (run.identity.bootId === currentBootId) {
      killProvenLeftovers(run.identity, logPath);
      this.#ended(run, unobservedExit);
    }
  }

  get record(): ProcessRecord {
    return { declaration: this.#declaration, history: this.#history, run: this.#run?.record ?? null };
  }

  redeclare(declaration: ProcessDeclaration): void {
    if (isDeepStrictEqual(declaration, this.#declaration)) return;
    if (!sameCommandLine(declaration, this.#declaration)) this.#history = crashes.freshHistory(this.#history.restarts);
    this.#declaration = declaration;
    this.#cancelStart();
    if (this.#run && sameCommandLine(declaration, this.#run.record.declaration)) this.#run.probe(declaration);
    this.#owner.changed();
  }

  steer(course: Course): void {
    this.#wanted = course.to !== "stop";
    if (course.to !== "run") this.#cancelStart();
    if (this.#run === undefined) {
      if (course.to === "run" && this.#starting === undefined) void this.#start();
    } else if (course.to === "stop") {
      this.#run.stop(course.maxGraceMs);
    } else if (!sameCommandLine(this.#declaration, this.#run.record.declaration)) {
      this.#run.stop(Number.POSITIVE_INFINITY);
    }
  }

  endBackoff(): void {
    this.#history = { ...this.#history, crashesInARow: 0 };
    this.#cancelStart();
  }

  capLog(): void {
    if (capLog(this.logPath, this.#declaration.maxLogBytes) && this.#run) this.#run.record.logOffset = 0;
  }

  status(): Omit<ProcessStatus, "declared"> {
    const run = this.#run?.record;
    const idle = this.#wanted ? "waiting" : "stopped";
    const { everReady, restarts, crash } = this.#history;
    return {
      name: this.#declaration.name,
      state: run === undefined ? idle : run.killAt === null ? "running" : "stopping",
      declaration: this.#declaration,
      pid: run?.identity.pid ?? null,
      ready: run?.ready ?? false,
      answering: this.#run?.answering ?? false,
      everReady,
      restarts,
      cannotStart: crashes.cannotStart(this.#history),
      crash,
      logPath: this.logPath,
    };
  }

  #cancelStart(): void {
    this.#starting?.abort();
    this.#starting = undefined;
  }

  async #start(): Promise<void> {
    this.#starting = new AbortController();
    const { signal } = this.#starting;
    const declaration = this.#declaration;
    if (!(await pause(crashes.backoffMs(this.#history), signal))) return;
    if (declaration.startWhen !== undefined && !(await untilPasses(declaration.startWhen, { signal }))) return;
    try {
      const logOffset = logSize(this.logPath);
      const { identity, exit, release } = await spawnGated(declaration, this.logPath);
      if (signal.aborted) return release(false);
      const ended = exit.then((cause): Exit => (recorded ? cause : unrecorded));
      const run = this.#follow(
        { identity, declaration, logOffset, ready: false, wasReady: false, killAt: null },
        ended,
      );
      const recorded: boolean = this.#owner.save();
      release(recorded);
      if (recorded) run.probe(declaration);
    } catch (error) {
      if (signal.aborted) return;
      const description = `could not be started in ${declaration.cwd}: ${errorMessage(error)}`;
      this.#history = crashes.afterCrash(this.#history, { description, byItself: true }, []);
    }
    this.#starting = undefined;
    this.#owner.changed();
  }

  #follow(record: RunRecord, exit: Promise<Exit>): Run {
    this.#run = new Run(record, exit, {
      changed: () => {
        if (record.ready) this.#history = crashes.afterReady(this.#history);
        this.#owner.changed();
      },
      stayedReady: () => {
        this.#history = crashes.afterStayingReady(this.#history);
        this.#owner.save();
      },
      probed: (passed) => this.#owner.probed(record.declaration.name, passed),
      exited: (cause) => this.#ended(record, cause),
    });
    return this.#run;
  }

  #ended(run: RunRecord, exit: Exit): void {
    this.#run = undefined;
    if (run.killAt === null) {
      const lines = tailLog(this.logPath, crashLog.lines, run.logOffset);
      const shortened = lines.map((line) => line.slice(0, crashLog.lineLength));
      this.#history = crashes.afterCrash(this.#history, exit, shortened);
    }
    this.#owner.changed();
  }
}
