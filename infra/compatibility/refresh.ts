// Records what this version offers and stores, for the tests that hold later versions to it.
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { homePath, projectRoot, runChecked } from "@airfield/local";
import { startHome } from "@airfield/testkit";
import manifest from "../../package.json" with { type: "json" };
import { presentApi } from "./api.ts";
import { presentCommands } from "./cli.ts";
import { type FixtureFile, fixturePath } from "./releases.ts";
import { outputOf, readAnswers, storeSample } from "./sample.ts";

const pathOf = (file: FixtureFile): string => fixturePath(manifest.version, file);

/** What lies deeper than `depth` stays on one line. */
function asLines(value: unknown, depth: number, indent = ""): string {
  if (depth === 0 || value === null || typeof value !== "object") return JSON.stringify(value);
  const isList = Array.isArray(value);
  const lines = Object.entries(value).map(
    ([key, part]) => `${indent}  ${isList ? "" : `${JSON.stringify(key)}: `}${asLines(part, depth - 1, `${indent}  `)}`,
  );
  return `${isList ? "[" : "{"}\n${lines.join(",\n")}\n${indent}${isList ? "]" : "}"}`;
}

function write(file: FixtureFile, value: unknown, depth: number): void {
  writeFileSync(pathOf(file), `${asLines(value, depth)}\n`);
}

const home = await startHome({ env: { AIRFIELD_HOOK_ALLOW_CIDRS: "127.0.0.1/32" } });
try {
  await storeSample(home);
  const answers = await readAnswers(home);
  const archive = join(home.dir, "platform.archive");
  outputOf(await home.cli(["platform", "backup", archive]));
  mkdirSync(dirname(pathOf("openapi.json")), { recursive: true });
  copyFileSync(archive, pathOf("platform.archive"));
  copyFileSync(homePath(home.dir, "masterKey"), pathOf("test-only-master.key"));
  writeFileSync(
    pathOf("commit.txt"),
    await runChecked("name the commit", "git", ["rev-parse", "HEAD"], { cwd: projectRoot }),
  );
  write("answers.json", answers, 2);
  write("openapi.json", presentApi(), 3);
  write("commands.json", presentCommands(), 1);
} finally {
  await home.close();
}
console.log(`Wrote ${dirname(pathOf("openapi.json"))}`);
