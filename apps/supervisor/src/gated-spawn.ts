import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import type { ProcessDeclaration } from "@airfield/local/supervisor";
import { identify, type ProcessIdentity } from "./process-table.ts";

export interface Exit {
  description: string;
  /** It gave up, as against being killed. */
  byItself: boolean;
  /** Its command was not run, so this says nothing about its settings. */
  neverRan?: true;
}

export interface GatedProcess {
  identity: ProcessIdentity;
  exit: Promise<Exit>;
  /** With `false` the command is never run. */
  release(run: boolean): void;
}

// `exec` keeps the process id and start time. Should the supervisor die first, `read` fails and nothing runs.
const gate = 'read -r line && exec "$@" </dev/null';

/** Makes a process that waits, so that it can be put on record before its command runs. */
export async function spawnGated(declaration: ProcessDeclaration, logPath: string): Promise<GatedProcess> {
  const { name, command, args, env, cwd, user } = declaration;
  const log = openSync(logPath, "a", 0o600);
  try {
    const child = spawn("/bin/sh", ["-c", gate, name, command, ...args], {
      cwd,
      env,
      ...user,
      detached: true,
      stdio: ["pipe", log, log],
    });
    if (child.pid === undefined) throw (await once(child, "error"))[0];
    // A process killed at the gate breaks the pipe, and its exit is what gets reported.
    child.stdin?.on("error", () => {});
    const exit = new Promise<Exit>((resolve) => {
      child.once("exit", (code, signal) =>
        resolve({ description: signal === null ? `exit code ${code}` : `signal ${signal}`, byItself: signal === null }),
      );
    });
    return { identity: identify(child.pid), exit, release: (run) => child.stdin?.end(run ? "\n" : "") };
  } finally {
    closeSync(log);
  }
}
