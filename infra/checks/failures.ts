import { relative } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { projectRoot } from "../../packages/local/src/toolchain/prefixes.js";

export interface VitestFiles {
  testResults: {
    name: string;
    status: string;
    message: string;
    assertionResults: { fullName: string; status: string; failureMessages: string[] | null }[];
  }[];
}

export interface PlaywrightSuite {
  suites?: PlaywrightSuite[];
  specs?: { file: string; title: string; ok: boolean; tests: { results: { error?: { message?: string } }[] }[] }[];
}

const errorLines = 6;
const lineLength = 400;

function describe(test: string, error: string): string {
  const lines = stripVTControlCharacters(error)
    .split("\n")
    .filter((line) => line.trim() !== "" && !line.includes("node_modules"));
  return [test, ...lines.slice(0, errorLines).map((line) => `  ${line.slice(0, lineLength)}`)].join("\n");
}

/** A file that fails in a hook or at import has no failed test, and is named by itself. */
export function vitestFailures({ testResults }: VitestFiles): string[] {
  return testResults
    .filter(({ status }) => status === "failed")
    .flatMap(({ name, message, assertionResults }) => {
      const file = relative(projectRoot, name);
      const failed = assertionResults.filter(({ status }) => status === "failed");
      if (failed.length === 0) return [describe(file, message)];
      return failed.map(({ fullName, failureMessages }) =>
        describe(`${file}: ${fullName}`, failureMessages?.[0] ?? ""),
      );
    });
}

export function playwrightFailures({ suites = [], specs = [] }: PlaywrightSuite): string[] {
  const own = specs
    .filter(({ ok }) => !ok)
    .map(({ file, title, tests }) => describe(`${file}: ${title}`, tests[0]?.results[0]?.error?.message ?? ""));
  return [...own, ...suites.flatMap(playwrightFailures)];
}
