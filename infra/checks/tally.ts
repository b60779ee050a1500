import type { FileTime } from "./times.ts";

export interface Tally {
  passed: number;
  failed: number;
  /** Each failed test, with the start of its error. */
  failures?: string[];
  times?: FileTime[];
}

/** A stage without tests of its own counts as one. A runner that fails outside any test still counts a failure. */
export function tallyOf(succeeded: boolean, tests?: Tally): Tally {
  const passed = tests?.passed ?? Number(succeeded);
  return { ...tests, passed, failed: Math.max(tests?.failed ?? 0, Number(!succeeded)) };
}
