import type { ErrorCode } from "@airfield/domain";
import { z } from "zod";
import { absolutePath, groupDeclaration, type ProcessDeclaration, supervisedName } from "./declaration.ts";

export const maxRequestBytes = 32 * 1024 * 1024;
export const maxTailLines = 10_000;

const group = supervisedName;
const epoch = z.number().int().min(0);

/** One line of JSON per connection, answered by one `SupervisorReply` line; `watch` goes on with a line per change. */
export const supervisorRequest = z.discriminatedUnion("call", [
  z.strictObject({ call: z.literal("ping") }),
  z.strictObject({ call: z.literal("list") }),
  z.strictObject({ call: z.literal("watch") }),
  z.strictObject({ call: z.literal("shutdown") }),
  z.strictObject({ call: z.literal("status"), group }),
  z.strictObject({ call: z.literal("readySpans"), group }),
  z.strictObject({ call: z.literal("stop"), group }),
  z.strictObject({ call: z.literal("start"), group }),
  z.strictObject({ call: z.literal("declare"), declaration: groupDeclaration, basedOn: z.number().int().optional() }),
  z.strictObject({ call: z.literal("deleteFile"), group, epoch, path: absolutePath }),
  z.strictObject({ call: z.literal("remove"), group, epoch }),
  z.strictObject({
    call: z.literal("tail"),
    group,
    process: supervisedName,
    lines: z.number().int().min(0).max(maxTailLines),
  }),
]);
export type SupervisorRequest = z.infer<typeof supervisorRequest>;

export type RefusalCode = ErrorCode | "stale" | "fault";
export type SupervisorReply<Result> = { result: Result } | { refusal: RefusalCode; message: string };

export interface ProcessCrash {
  /** In words: `exit code 1`, `signal SIGKILL`. */
  exit: string;
  logLines: string[];
}

export interface ProcessStatus {
  name: string;
  /** `waiting` is before a start: in backoff, or held by `startAfter` or `startWhen`. */
  state: "waiting" | "running" | "stopping" | "stopped";
  /** False for a process that was left out of the declaration and has not exited yet. */
  declared: boolean;
  declaration: ProcessDeclaration;
  pid: number | null;
  ready: boolean;
  /** It has answered its readiness probe with an HTTP status, but has not passed it yet. */
  answering: boolean;
  /** Since its command line last changed. */
  everReady: boolean;
  restarts: number;
  /** It keeps exiting, and has never run well with this command line. */
  cannotStart: boolean;
  /** The last exit, until the process is ready again. */
  crash: ProcessCrash | null;
  logPath: string;
}

/** From one passed readiness probe to a later one, with no failed one between. In milliseconds since 1970. */
export interface ReadySpan {
  process: string;
  from: number;
  to: number;
}

export interface GroupStatus {
  name: string;
  epoch: number;
  /** Counts changes of the declaration. */
  version: number;
  stopped: boolean;
  removing: boolean;
  /** Declared files and folders that are missing, altered, or have the wrong mode or owner. */
  drifted: string[];
  /** The confirmation has passed, or there is none. */
  confirmed: boolean;
  processes: ProcessStatus[];
  memo: unknown;
}
