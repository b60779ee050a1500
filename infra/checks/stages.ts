import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { build } from "../../bin/launcher/setup.mjs";
import { projectRoot } from "../../packages/local/src/toolchain/prefixes.js";
import { ensureChromium } from "./chromium.ts";
import { type PlaywrightSuite, playwrightFailures, type VitestFiles, vitestFailures } from "./failures.ts";
import { checkImports } from "./import-rules.ts";
import { type Tally, tallyOf } from "./tally.ts";

export type Stage = (args: string[]) => Promise<Tally>;

async function succeeds(command: string, args: string[], env: Record<string, string> = {}): Promise<boolean> {
  const child = spawn(command, args, { cwd: projectRoot, env: { ...process.env, ...env }, stdio: "inherit" });
  const [code] = await once(child, "exit");
  return code === 0;
}

async function counted<Report>(
  run: (path: string) => Promise<boolean>,
  count: (report: Report) => Tally,
): Promise<Tally> {
  const path = join(mkdtempSync(join(tmpdir(), "airfield-report-")), "report.json");
  try {
    const succeeded = await run(path);
    return tallyOf(
      succeeded,
      existsSync(path) ? count(JSON.parse(readFileSync(path, "utf8"))) : { passed: 0, failed: 0 },
    );
  } finally {
    rmSync(dirname(path), { recursive: true });
  }
}

function vitest(project: string, args: string[]): Promise<Tally> {
  const command = ["run", `--project=${project}`, "--reporter=default", "--reporter=json"];
  return counted<VitestFiles & { numPassedTests: number; numFailedTests: number }>(
    (path) => succeeds("vitest", [...command, `--outputFile.json=${path}`, ...args]),
    (report) => ({ passed: report.numPassedTests, failed: report.numFailedTests, failures: vitestFailures(report) }),
  );
}

async function e2e(args: string[]): Promise<Tally> {
  await ensureChromium();
  await build();
  const env = (path: string): Record<string, string> => ({
    PLAYWRIGHT_JSON_OUTPUT_FILE: path,
    AIRFIELD_SKIP_BUILD: "1",
  });
  return counted<PlaywrightSuite & { stats: { expected: number; unexpected: number; flaky: number } }>(
    (path) => succeeds("playwright", ["test", "--reporter=list,json", ...args], env(path)),
    ({ stats, suites }) => ({
      passed: stats.expected,
      failed: stats.unexpected + stats.flaky,
      failures: playwrightFailures({ suites }),
    }),
  );
}

async function types(): Promise<Tally> {
  const root = await succeeds("tsc", ["-p", "."]);
  const web = (await succeeds("next", ["typegen", "apps/web"])) && (await succeeds("tsc", ["-p", "apps/web"]));
  return tallyOf(root && web);
}

async function imports(): Promise<Tally> {
  const { passed, report } = await checkImports(projectRoot);
  process.stdout.write(report);
  return tallyOf(passed);
}

/** In the order they run: the quickest first. */
export const stages: ReadonlyMap<string, Stage> = new Map<string, Stage>([
  ["lint", async (args) => tallyOf(await succeeds("biome", ["check", "--error-on-warnings", ...args]))],
  ["types", types],
  ["imports", imports],
  ["pure", (args) => vitest("pure", args)],
  ["integration", (args) => vitest("integration", args)],
  ["nodes", (args) => vitest("nodes", args)],
  ["e2e", e2e],
]);
