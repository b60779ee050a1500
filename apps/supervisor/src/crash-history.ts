import type { ProcessCrash } from "@airfield/local/supervisor";
import type { Exit } from "./gated-spawn.ts";

/** What has happened to a process since its command line last changed; `restarts` counts on across changes. */
export interface CrashHistory {
  restarts: number;
  everReady: boolean;
  /** It has stayed ready for a while. Some programs answer their probe first and reject their settings after. */
  proven: boolean;
  crashesInARow: number;
  failedStarts: number;
  crash: ProcessCrash | null;
}

export const provenAfterMs = 10_000;
const firstBackoffMs = 100;
const maxBackoffMs = 10_000;

export function freshHistory(restarts = 0): CrashHistory {
  return { restarts, everReady: false, proven: false, crashesInARow: 0, failedStarts: 0, crash: null };
}

export function afterCrash(history: CrashHistory, exit: Exit, logLines: string[]): CrashHistory {
  const failedStart = !exit.neverRan && (!history.everReady || (!history.proven && exit.byItself));
  return {
    ...history,
    restarts: history.restarts + 1,
    crashesInARow: history.crashesInARow + 1,
    failedStarts: history.failedStarts + (failedStart ? 1 : 0),
    crash: { exit: exit.description, logLines },
  };
}

export function afterReady(history: CrashHistory): CrashHistory {
  return { ...history, everReady: true, crash: null };
}

export function afterStayingReady(history: CrashHistory): CrashHistory {
  return { ...history, proven: true, crashesInARow: 0, failedStarts: 0 };
}

export function cannotStart({ failedStarts, crash }: CrashHistory): boolean {
  return crash !== null && failedStarts >= 2;
}

export function backoffMs({ crashesInARow }: CrashHistory): number {
  return crashesInARow === 0 ? 0 : Math.min(maxBackoffMs, firstBackoffMs * 2 ** (crashesInARow - 1));
}
