import { writeFileSync } from "node:fs";
import { relative } from "node:path";
import type { Reporter, TestModule } from "vitest/node";
import { projectRoot } from "../../packages/local/src/toolchain/prefixes.js";
import type { FileTime } from "./times.ts";

/** Vitest's own JSON report leaves out a file's imports and hooks, where much of the time goes. */
export default class VitestTimes implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]): void {
    const times = modules.map((module): FileTime => {
      const { collectDuration, duration } = module.diagnostic();
      return { file: relative(projectRoot, module.moduleId), seconds: (collectDuration + duration) / 1000 };
    });
    writeFileSync(String(process.env.TIMES_FILE), JSON.stringify(times));
  }
}
