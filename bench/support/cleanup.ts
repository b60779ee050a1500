import type { ChildProcess } from "node:child_process";
import { constants } from "node:os";

const closers = new Set<() => Promise<unknown>>();
const children = new Set<ChildProcess>();
let ending: Promise<never> | undefined;

/** A home's services are detached, so they would outlive a run that just ended. */
function endRun(exitCode: number): void {
  for (const child of children) child.kill("SIGKILL");
  ending ??= Promise.allSettled([...closers].map((close) => close())).then(() => process.exit(exitCode));
}

function onCrash(error: unknown): void {
  // Later ones only say that the services are going.
  if (ending === undefined) console.error(error);
  endRun(1);
}

function catchEndings(): void {
  if (process.listeners("uncaughtException").includes(onCrash)) return;
  process.on("uncaughtException", onCrash);
  // Not `once`: Ctrl-C arrives from the terminal, and again from the launcher.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(signal, () => endRun(128 + constants.signals[signal]));
  }
}

/** Closes what `open` made after `work`, and also when the run is interrupted or crashes, even while it is opening. */
export async function withCleanup<Opened extends { close(): Promise<unknown> }>(
  open: () => Promise<Opened>,
  work: (opened: Opened) => Promise<void>,
): Promise<void> {
  catchEndings();
  await ending;
  const opening = open();
  let closing: Promise<unknown> | undefined;
  const close = (): Promise<unknown> => (closing ??= opening.then((opened) => opened.close()));
  closers.add(close);
  try {
    await work(await opening);
  } finally {
    await close();
    closers.delete(close);
  }
}

/** Keeps a child from outliving an interrupted run. */
export function endedWithRun(child: ChildProcess): ChildProcess {
  children.add(child.once("exit", () => children.delete(child)));
  if (ending) child.kill("SIGKILL");
  return child;
}
