import { readdirSync, readFileSync } from "node:fs";

function hasStopped(pid: number, thread: string): boolean {
  try {
    return /^State:\s+[TZX]/m.test(readFileSync(`/proc/${pid}/task/${thread}/status`, "utf8"));
  } catch {
    return true;
  }
}

/** Returns once every thread has stopped: right after the signal, one may still answer a request. */
export function freezeProcess(pid: number | undefined): void {
  if (pid === undefined) return;
  process.kill(pid, "SIGSTOP");
  const deadline = Date.now() + 30_000;
  while (!readdirSync(`/proc/${pid}/task`).every((thread) => hasStopped(pid, thread))) {
    if (Date.now() > deadline) throw new Error(`Process ${pid} did not stop.`);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
  }
}
