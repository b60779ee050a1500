import { writeFileSync } from "node:fs";
import { relative } from "node:path";
import type { Reporter, TestCase } from "@playwright/test/reporter";
import { projectRoot } from "../../packages/local/src/toolchain/prefixes.js";
import type { FileTime } from "./times.ts";

/** Playwright's own durations leave out hooks and the start of a home. With one worker, the gaps between ends do not. */
export default class PlaywrightTimes implements Reporter {
  private readonly times: FileTime[] = [];
  private lastEnd = performance.now();

  onTestEnd({ location }: TestCase): void {
    const now = performance.now();
    this.times.push({ file: relative(projectRoot, location.file), seconds: (now - this.lastEnd) / 1000 });
    this.lastEnd = now;
  }

  onEnd(): void {
    writeFileSync(String(process.env.TIMES_FILE), JSON.stringify(this.times));
  }
}
