import { spawn } from "node:child_process";
import { closeSync, mkdirSync, openSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { AirfieldError } from "@airfield/domain";
import { SupervisorClient } from "./client.ts";
import { supervisorSocket } from "./socket.ts";

/** The supervisor exits with this when it fails while running. Any other failure would only repeat. */
export const supervisorFaultCode = 70;

// Starts the supervisor again after a fault or a fatal signal.
const keeper = `while :; do "$@"; code=$?; [ $code -eq ${supervisorFaultCode} ] || [ $code -gt 128 ] || exit $code; sleep 1; done`;
const startTimeoutMs = 60_000;

export interface SupervisorLaunch {
  /** Holds the socket, the declarations and the logs. */
  dir: string;
  /** The supervisor's entry file, run by this Node. */
  program: string;
}

/** Starts a detached supervisor unless one answers. Safe to call from several processes at once. */
export async function ensureSupervisor({ dir, program }: SupervisorLaunch): Promise<SupervisorClient> {
  const client = new SupervisorClient(supervisorSocket(dir));
  const logPath = join(dir, "supervisor.log");
  const deadline = Date.now() + startTimeoutMs;
  let exitCode: number | null | undefined = 0;
  while ((await client.pid()) === undefined) {
    if (exitCode === 0) {
      // Also after a clean exit, which means that another supervisor held the lock: it may have been shutting down.
      exitCode = undefined;
      launch(resolve(dir), resolve(program), logPath, (code) => {
        exitCode = code;
      });
    }
    if (exitCode !== undefined || Date.now() > deadline) {
      const lastLines = readFileSync(logPath, "utf8").trimEnd().split("\n").slice(-20).join("\n");
      throw new AirfieldError("unavailable", `The supervisor did not start. Its log is ${logPath}:\n${lastLines}`);
    }
    await sleep(20);
  }
  return client;
}

function launch(dir: string, program: string, logPath: string, onExit: (code: number | null) => void): void {
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  const log = openSync(logPath, "a", 0o600);
  spawn("/bin/sh", ["-c", keeper, "airfield-supervisor", process.execPath, program, dir], {
    cwd: "/",
    detached: true,
    env: { PATH: "/usr/local/bin:/usr/bin:/bin" },
    stdio: ["ignore", log, log],
  })
    .once("exit", onExit)
    .once("error", () => onExit(null))
    .unref();
  closeSync(log);
}
