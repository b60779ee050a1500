import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { projectRoot } from "../../packages/local/src/toolchain/prefixes.js";
import { ensureChromium } from "./chromium.ts";
import { type PlaywrightSuite, playwrightFailures, type VitestFiles, vitestFailures } from "./failures.ts";
import { checkImports } from "./import-rules.ts";
import { type Tally, tallyOf } from "./tally.ts";
import type { FileTime } from "./times.ts";

/** `output` is the file descriptor that takes all that the stage prints. */
export type Stage = (args: string[], output: number) => Promise<Tally>;

async function succeeds([command = "", ...args]: string[], output: number, env: object = {}): Promise<boolean> {
  const options = { cwd: projectRoot, env: { ...process.env, ...env } };
  const [code] = await once(spawn(command, args, { ...options, stdio: ["ignore", output, output] }), "exit");
  return code === 0;
}

function readJson<Content>(path: string): Content | undefined {
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined;
}

async function counted<Report>(
  run: (reportPath: string, timesPath: string) => Promise<boolean>,
  count: (report: Report) => Tally,
): Promise<Tally> {
  const dir = mkdtempSync(join(tmpdir(), "airfield-report-"));
  const [reportPath, timesPath] = [join(dir, "report.json"), join(dir, "times.json")];
  try {
    const succeeded = await run(reportPath, timesPath);
    const report = readJson<Report>(reportPath);
    const tests = report ? count(report) : { passed: 0, failed: 0 };
    return tallyOf(succeeded, { ...tests, times: readJson<FileTime[]>(timesPath) });
  } finally {
    rmSync(dir, { recursive: true });
  }
}

function vitest(project: string, ...flags: string[]): Stage {
  const reporters = ["default", "json", "./infra/checks/vitest-times.ts"].map((name) => `--reporter=${name}`);
  const command = ["vitest", "run", `--project=${project}`, ...reporters, ...flags];
  return (args, output) =>
    counted<VitestFiles & { numPassedTests: number; numFailedTests: number }>(
      (report, times) => succeeds([...command, `--outputFile.json=${report}`, ...args], output, { TIMES_FILE: times }),
      (report) => ({ passed: report.numPassedTests, failed: report.numFailedTests, failures: vitestFailures(report) }),
    );
}

function buildPortal(output: number): Promise<boolean> {
  return succeeds(["node", "infra/checks/build-portal.ts"], output);
}

function playwright(project: string, ...flags: string[]): Stage {
  const reporters = "--reporter=list,json,./infra/checks/playwright-times.ts";
  const command = ["playwright", "test", `--project=${project}`, reporters, ...flags];
  return async (args, output) => {
    await ensureChromium();
    if (!(await buildPortal(output))) return tallyOf(false);
    return counted<PlaywrightSuite & { stats: { expected: number; unexpected: number; flaky: number } }>(
      (report, times) =>
        succeeds([...command, ...args], output, {
          PLAYWRIGHT_JSON_OUTPUT_FILE: report,
          TIMES_FILE: times,
          AIRFIELD_SKIP_BUILD: "1",
        }),
      ({ stats, suites }) => ({
        passed: stats.expected,
        failed: stats.unexpected + stats.flaky,
        failures: playwrightFailures({ suites }),
      }),
    );
  };
}

const types: Stage = async (_args, output) => {
  const root = await succeeds(["tsc", "-p", "."], output);
  const generated = await succeeds(["next", "typegen", "apps/web"], output);
  const web = generated && (await succeeds(["tsc", "-p", "apps/web"], output));
  return tallyOf(root && web);
};

const imports: Stage = async (_args, output) => {
  const { passed, report } = await checkImports(projectRoot);
  writeSync(output, report);
  return tallyOf(passed);
};

// A filter of the long tier need not match a file of every kind.
export const stages = {
  lint: async (args, output) => tallyOf(await succeeds(["biome", "check", "--error-on-warnings", ...args], output)),
  types,
  imports,
  portal: async (_args, output) => tallyOf(await buildPortal(output)),
  pure: vitest("pure"),
  simulated: vitest("simulated"),
  integration: vitest("integration"),
  nodes: vitest("nodes"),
  e2e: playwright("e2e"),
  "long-simulated": vitest("long-simulated", "--passWithNoTests"),
  "long-integration": vitest("long-integration", "--passWithNoTests"),
  "long-nodes": vitest("long-nodes", "--passWithNoTests"),
  "long-e2e": playwright("long-e2e", "--pass-with-no-tests"),
} satisfies Record<string, Stage>;

export type StageName = keyof typeof stages;
