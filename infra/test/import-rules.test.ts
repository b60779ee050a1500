import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { checkImports } from "../checks/import-rules.ts";

function check(path, source) {
  const root = mkdtempSync(join(tmpdir(), "airfield-rules-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const workspace = path.split("/").slice(0, 2).join("/");
  mkdirSync(join(root, dirname(path)), { recursive: true });
  writeFileSync(join(root, workspace, "package.json"), "{}");
  writeFileSync(join(root, path), source);
  return checkImports(root);
}

describe("the import rules", () => {
  it.each([
    ["an import from a lower row", "packages/db/src/a.ts", 'import { a } from "@airfield/domain";'],
    ["a library in its own package", "packages/db/src/a.ts", 'import pg from "pg";'],
    ["a folder named like a workspace", "packages/db/src/x/a.ts", 'import { a } from "../jobs/index.ts";'],
    ["the API's type in the client", "packages/client/src/a.ts", 'import type { AppRouter } from "@airfield/api";'],
    ["any workspace in a test", "packages/db/test/a.test.ts", 'import { a } from "@airfield/testkit";'],
  ])("allow %s", async (_, path, source) => {
    expect(await check(path, source)).toMatchObject({ passed: true });
  });

  it.each([
    ["an import from a higher row", "packages/db/src/a.ts", 'import { a } from "@airfield/core";', "rows below"],
    ["an import from the same row", "packages/db/src/a.ts", 'export * from "@airfield/jobs";', "rows below"],
    ["a type from a higher row", "packages/db/src/a.ts", 'import type { A } from "@airfield/core";', "rows below"],
    ["a dynamic import of a subpath", "packages/db/src/a.ts", 'await import("@airfield/local/home");', "rows below"],
    ["a library outside its package", "apps/web/app/a.tsx", 'import { a } from "@prisma/client";', "stays in"],
    ["a path into a sibling", "packages/db/src/x/a.ts", 'import { a } from "../../../domain/src/a.ts";', "by its name"],
    ["a path from an app", "apps/cli/test/a.ts", 'import { a } from "../../../packages/db/src/a.ts";', "by its name"],
    [
      "the API's code in the client",
      "packages/client/src/a.ts",
      'import { appRouter } from "@airfield/api";',
      "only types",
    ],
    ["a workspace that has no row", "packages/new/src/a.ts", "export {};", "Add packages/new"],
  ])("refuse %s", async (_, path, source, message) => {
    expect(await check(path, source)).toEqual({ passed: false, report: expect.stringContaining(message) });
  });
});
