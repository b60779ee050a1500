import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { projectRoot } from "@airfield/local";
import { describe, expect, it } from "vitest";
import { createProgram } from "../../apps/cli/src/program.ts";
import { generatedPages } from "../docs/pages.ts";

const read = (file: string) => readFileSync(join(projectRoot, file), "utf8");
const find = (patterns: string[]) => globSync(patterns, { cwd: projectRoot });
const program = createProgram();
const pages = find(["README.md", "CHANGELOG.md", "docs/**/*.md"]);

/** The first group of every match on every page. */
function found(pattern: RegExp) {
  const all = pages.flatMap((page) => [...read(page).matchAll(pattern)].map(([, text]) => ({ page, text })));
  expect(all.length).toBeGreaterThan(50);
  return all;
}

function anchorsOf(file: string) {
  const headings =
    read(file)
      .replace(/```.*?```/gs, "")
      .match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

function isCommand(line: string) {
  const words = line.trim().split(/\s+/);
  let command = program;
  while (command.commands.length > 0 && /^[a-z]/.test(words[0] ?? "")) {
    const word = words.shift();
    command = command.commands.find((child) => child.name() === word);
    if (!command) return false;
  }
  const flags = ["--help", ...command.options.map(({ long }) => long)];
  return words.every((word) => !word.startsWith("--") || flags.includes(word.split("=")[0]));
}

describe("the docs", () => {
  it.each(generatedPages())("have $page as `npm run docs` writes it", ({ page, content }) => {
    expect(read(page), "Run `npm run docs`.").toBe(content);
  });

  it("are named by the code, the chart and the alerts only at paths that exist", () => {
    const files = find(["{apps,packages}/*/src/**/*.{ts,tsx,js}", "infra/{chart,monitoring}/**/*.{yaml,txt}"]);
    const named = files.flatMap((file) => read(file).match(/\bdocs\/[\w/-]+\.md/g) ?? []);
    expect(named.length).toBeGreaterThan(10);
    expect(named.filter((page) => !pages.includes(page))).toEqual([]);
  });

  it("link only to pages and headings that exist", () => {
    const broken = found(/\]\((?!https?:)([^)]+)\)/g).filter(({ page, text }) => {
      const [path, anchor] = text.split("#");
      const file = path ? join(dirname(page), path) : page;
      return !existsSync(join(projectRoot, file)) || (anchor && !anchorsOf(file).includes(anchor));
    });
    expect(broken).toEqual([]);
  });

  it("are all listed in the README", () => {
    expect(find(["docs/**/*.md"]).filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
  });

  it("show only commands and flags that the CLI has", () => {
    const commands = found(/(?:^ *|`|\| |\$\()airfield ((?:\\\n|[^`|#>)\n])+)/gm);
    expect(commands.filter(({ text }) => !isCommand(text))).toEqual([]);
  });

  it("name only settings that the code knows", () => {
    const sources = find([
      "{apps,packages}/*/src/**/*.{ts,js}",
      "infra/checks/*.ts",
      "packages/controlplane/test/*.ts",
    ]);
    const known = new Set(sources.flatMap((file) => read(file).match(/AIRFIELD_\w+/g) ?? []));
    expect(found(/(AIRFIELD_\w+)/g).filter(({ text }) => !known.has(text))).toEqual([]);
  });
});
