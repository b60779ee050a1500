import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { checkImports } from "../checks/import-rules.ts";

function checkFiles(workspace, files) {
  const root = mkdtempSync(join(tmpdir(), "airfield-rules-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [name, source] of Object.entries({ ...files, "package.json": "{}" })) {
    const path = join(root, workspace, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, source);
  }
  return checkImports(root);
}

function check(path, source) {
  const [kind, name, ...rest] = path.split("/");
  return checkFiles(`${kind}/${name}`, { [rest.join("/")]: source });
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

describe("import cycles", () => {
  const uses = (path) => `import { a } from "${path}";\n`;

  it.each([
    ["files", { "src/a.ts": uses("./b.ts"), "src/b.ts": uses("./a.ts") }, "a.ts -> b.ts -> a.ts"],
    [
      "files, by a type, a re-export and a dynamic import",
      {
        "src/a.ts": 'import type {\n  B,\n} from "./b.ts";',
        "src/b.ts": 'export * from "./c.ts";',
        "src/c.ts": 'await import("./a.ts");',
      },
      "a.ts -> b.ts -> c.ts -> a.ts",
    ],
    [
      "folders whose files form none",
      { "src/x/a.ts": uses("../y/a.ts"), "src/x/b.ts": "", "src/y/a.ts": "", "src/y/deep/b.ts": uses("../../x/b.ts") },
      "x/ -> y/ -> x/",
    ],
    [
      "nested folders, by the portal's alias",
      { "src/f/x/a.tsx": uses("@/f/y/a.tsx"), "src/f/y/a.tsx": uses("@/f/x/b.ts"), "src/f/x/b.ts": "" },
      "f/x/ -> f/y/ -> f/x/",
    ],
    [
      "a folder and a file beside it",
      { "src/a.ts": uses("./x/b.ts"), "src/x/a.ts": uses("../a.ts"), "src/x/b.ts": "" },
      "a.ts -> x/ -> a.ts",
    ],
  ])("are refused between %s", async (_, files, cycle) => {
    const { passed, report } = await checkFiles("apps/web", files);
    expect(passed).toBe(false);
    expect(report.replaceAll("apps/web/src/", "")).toContain(`Import cycle: ${cycle}\n`);
  });

  it("are printed once, with the imports that make them", async () => {
    const { report } = await checkFiles("packages/log", {
      "src/x/a.ts": uses("../y/b.ts"),
      "src/y/b.ts": uses("../x/a.ts"),
    });
    expect(report.match(/.* imports .*/g)).toEqual([
      "  packages/log/src/x/a.ts imports packages/log/src/y/b.ts",
      "  packages/log/src/y/b.ts imports packages/log/src/x/a.ts",
    ]);
  });

  it("are not seen where two ways lead to one file", async () => {
    const files = {
      "src/a.ts": uses("./x/a.ts") + uses("./y/a.ts"),
      "src/x/a.ts": uses("../y/a.ts"),
      "src/y/a.ts": "",
    };
    expect(await checkFiles("packages/db", files)).toMatchObject({ passed: true });
  });
});
