import { type ChildProcess, spawn } from "node:child_process";
import { errorMessage } from "@airfield/domain";
import type { Program } from "@airfield/local";
import { eventually } from "./eventually.ts";
import { freezeProcess } from "./freeze.ts";

export interface TestService {
  /** Returns once it answers. Does nothing if it runs. */
  start(): Promise<void>;
  stop(): Promise<void>;
  /** It keeps its connections, and answers nothing. */
  freeze(): void;
  thaw(): void;
  pid(): number | undefined;
}

/** Runs one of the embedded services as a child of the test. */
export function testService(program: Program, ping: () => Promise<void>): TestService {
  let running: { child: ChildProcess; ended: Promise<unknown> } | undefined;
  const signal = (name: NodeJS.Signals): void => void running?.child.kill(name);
  const abandon = (): void => {
    signal("SIGCONT");
    signal(program.stopSignal ?? "SIGKILL");
  };

  async function stop(): Promise<void> {
    abandon();
    await running?.ended;
  }

  async function start(): Promise<void> {
    if (running) return;
    const { command, args, cwd, env, user } = program;
    const child = spawn(command, args, {
      cwd,
      env,
      ...user,
      stdio: ["ignore", "pipe", "pipe"],
    });
    let log = "";
    const record = (text: unknown): void => {
      log = `${log}${text}`.slice(-4000);
    };
    child.on("error", record);
    for (const stream of [child.stdout, child.stderr]) stream.on("data", record);
    process.once("exit", abandon);
    const ended = new Promise((resolve) => child.once("close", resolve)).then(() => {
      process.off("exit", abandon);
      running = undefined;
    });
    running = { child, ended };
    try {
      await eventually(() => running && ping(), { intervalMs: 25 });
      if (!running) throw new Error("It exited.");
    } catch (error) {
      await stop();
      throw new Error(`${command} did not start. ${errorMessage(error)}\n${log}`);
    }
  }

  return {
    start,
    stop,
    freeze: () => freezeProcess(running?.child.pid),
    thaw: () => signal("SIGCONT"),
    pid: () => running?.child.pid,
  };
}
