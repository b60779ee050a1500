import { globSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { projectRoot } from "../../packages/local/src/toolchain/prefixes.js";
import { runProgram } from "../../packages/local/src/toolchain/programs.js";
import { importCycles } from "./import-cycles.ts";
import { confinedLibraries, layers, typeOnlyImports } from "./layers.ts";

interface Pattern {
  group: string[];
  message: string;
}

const workspaces = layers.flat();

function withSubpaths(name: string): string[] {
  return [name, `${name}/**`];
}

const relativeReach: Pattern = {
  group: ["**/../apps/**", "**/../packages/**", "**/node_modules/**"].concat(
    workspaces.flatMap((workspace) => ["src", "test"].map((folder) => `**/../${basename(workspace)}/${folder}/**`)),
  ),
  message: "Import another workspace by its name, not by a relative path.",
};

function upward(workspace: string): Pattern {
  const row = layers.findIndex((layer) => layer.includes(workspace));
  const barred = layers
    .slice(0, row + 1)
    .flat()
    .filter((other) => other !== workspace);
  return {
    group: barred.flatMap((other) => withSubpaths(`@airfield/${basename(other)}`)),
    message: `${workspace} may import only from the rows below it in infra/checks/layers.ts.`,
  };
}

function foreignLibraries(workspace: string): Pattern[] {
  return Object.entries(confinedLibraries)
    .filter(([, owners]) => !owners.includes(workspace) && workspace !== "packages/testkit")
    .map(([library, owners]) => ({
      group: withSubpaths(library),
      message: `${library} stays in ${owners.join(", ")}.`,
    }));
}

function restrict(includes: string[], patterns: Pattern[], paths: object = {}): object {
  const options = { paths, patterns: patterns.filter(({ group }) => group.length > 0) };
  return { includes, linter: { rules: { style: { noRestrictedImports: { level: "error", options } } } } };
}

function rulesOf(workspace: string): object[] {
  const typeOnly = typeOnlyImports[workspace];
  const paths = typeOnly && {
    [typeOnly.from]: { allowImportNames: typeOnly.names, message: `${workspace} may take only types from it.` },
  };
  const patterns = [relativeReach, upward(workspace), ...foreignLibraries(workspace)];
  return [
    restrict([`**/${workspace}/**`, `!**/${workspace}/test/**`], patterns, paths),
    restrict([`**/${workspace}/test/**`], [relativeReach]),
  ];
}

/** Turns the tables into Biome's import rules, applies them to the workspaces under `root`, and refuses cycles. */
export async function checkImports(root: string): Promise<{ passed: boolean; report: string }> {
  const found = globSync("{apps,packages}/*/package.json", { cwd: root }).map((path) => dirname(path));
  const unplaced = found.filter((workspace) => !workspaces.includes(workspace));
  if (unplaced.length > 0) return { passed: false, report: `Add ${unplaced.join(", ")} to infra/checks/layers.ts.\n` };
  const dir = mkdtempSync(join(tmpdir(), "airfield-imports-"));
  try {
    const config = {
      files: { includes: ["**/*.ts", "**/*.tsx", "**/*.js", "**/*.mjs", "!!**/.next", "!**/generated"] },
      linter: { rules: { preset: "none" } },
      overrides: found.flatMap(rulesOf),
    };
    writeFileSync(join(dir, "biome.json"), JSON.stringify(config));
    const args = ["lint", `--config-path=${dir}`, "--max-diagnostics=none", "--diagnostic-level=error", ...found];
    const { code, stdout, stderr } = await runProgram(join(projectRoot, "node_modules/.bin/biome"), args, {
      cwd: root,
    });
    const cycles = found.flatMap((each) => importCycles(root, each));
    return { passed: code === 0 && cycles.length === 0, report: `${stderr}${stdout}${cycles.join("")}` };
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
