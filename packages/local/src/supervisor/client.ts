import { setTimeout as sleep } from "node:timers/promises";
import { AirfieldError, notFound } from "@airfield/domain";
import type { GroupInput } from "./declaration.ts";
import { call, exchange } from "./exchange.ts";
import type { GroupStatus, ProcessStatus, ReadySpan } from "./protocol.ts";

const pollMs = 25;
const reconnectMs = 250;
const stopTimeoutMs = 300_000;

/** Throws StaleEpochError when fenced off, and AirfieldError for refusals and for a supervisor that does not answer. */
export class SupervisorClient {
  readonly #socketPath: string;

  constructor(socketPath: string) {
    this.#socketPath = socketPath;
  }

  /** The supervisor's process id, or `undefined` when none answers. */
  pid(): Promise<number | undefined> {
    return call<number>(this.#socketPath, { call: "ping" }).catch(() => undefined);
  }

  /** With `basedOn`, it is a conflict if the group's version is another one (0 for no group). */
  declare(declaration: GroupInput, basedOn?: number): Promise<GroupStatus> {
    return call(this.#socketPath, { call: "declare", declaration, basedOn });
  }

  async status(group: string): Promise<GroupStatus | undefined> {
    return (await call<GroupStatus | null>(this.#socketPath, { call: "status", group })) ?? undefined;
  }

  /** The newest ones. A supervisor that is killed loses those that it has seen. */
  readySpans(group: string): Promise<ReadySpan[]> {
    return call(this.#socketPath, { call: "readySpans", group });
  }

  list(): Promise<string[]> {
    return call(this.#socketPath, { call: "list" });
  }

  /** Returns once the processes are gone. The group stays stopped, whatever is declared, until `start`. */
  async stop(group: string): Promise<void> {
    await call(this.#socketPath, { call: "stop", group }, stopTimeoutMs);
  }

  /** Also ends any backoff. */
  async start(group: string): Promise<void> {
    await call(this.#socketPath, { call: "start", group });
  }

  /** The file stays declared, so it shows as drift and the next `declare` brings it back. */
  async deleteFile(group: string, epoch: number, path: string): Promise<void> {
    await call(this.#socketPath, { call: "deleteFile", group, epoch, path });
  }

  /** Kills the processes and deletes files, folders and logs. The name can never be declared again. */
  remove(group: string, epoch: number): Promise<"stopping" | "gone"> {
    return call(this.#socketPath, { call: "remove", group, epoch });
  }

  tail(group: string, process: string, lines: number): Promise<string[]> {
    return call(this.#socketPath, { call: "tail", group, process, lines });
  }

  /** Stops every group in order, keeps the declarations, and ends the supervisor. */
  async shutdown(): Promise<void> {
    await call(this.#socketPath, { call: "shutdown" }, stopTimeoutMs);
  }

  /** Reports groups that changed, and `undefined` on each connection, since changes before it were missed. */
  watch(onChange: (group: string | undefined) => void, signal: AbortSignal): void {
    const onLine = (line: string): void => onChange(line === "" ? undefined : line);
    const follow = async (): Promise<void> => {
      while (!signal.aborted) {
        await exchange(this.#socketPath, { call: "watch" }, onLine, signal).catch(() => {});
        await sleep(reconnectMs, undefined, { signal }).catch(() => {});
      }
    };
    void follow();
  }

  /** Throws, with the last log lines, when a process keeps exiting or time is up. */
  async whenReady(group: string, timeoutMs: number): Promise<GroupStatus> {
    const deadline = Date.now() + timeoutMs;
    let first: GroupStatus | undefined;
    for (;;) {
      const status = await this.status(group);
      if (status === undefined) throw notFound("group", group);
      first ??= status;
      const pending = status.processes.find(({ ready }) => !ready);
      if (pending === undefined) return status;
      const earlierRestarts = first.processes.find(({ name }) => name === pending.name)?.restarts ?? 0;
      if (pending.crash !== null && pending.restarts >= earlierRestarts + 2) {
        throw notReady(pending, `keeps exiting (${pending.crash.exit})`, pending.crash.logLines);
      }
      if (Date.now() >= deadline) {
        throw notReady(pending, `is not ready after ${timeoutMs / 1000} s`, await this.tail(group, pending.name, 20));
      }
      await sleep(pollMs);
    }
  }
}

function notReady({ name, logPath }: ProcessStatus, cause: string, logLines: string[]): AirfieldError {
  return new AirfieldError("unavailable", [`${name} ${cause}. Its log is ${logPath}:`, ...logLines].join("\n"));
}
