import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { startsPlatform } from "../../bin/launcher/arguments.mjs";
import { dependencyState } from "../../bin/launcher/dependencies.mjs";
import { projectRoot } from "../../packages/local/src/toolchain/prefixes.js";
import { runProgram } from "../../packages/local/src/toolchain/programs.js";

function folder() {
  const dir = mkdtempSync(join(tmpdir(), "airfield-launcher-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return dir;
}

describe("the launcher", () => {
  it("says how to get an installer when there is none, through a link and from another folder", async () => {
    const dir = folder();
    symlinkSync(join(projectRoot, "bin/airfield"), join(dir, "airfield"));
    const env = { PATH: dir, AIRFIELD_CACHE: join(dir, "cache") };
    const result = await runProgram(process.execPath, ["airfield", "status"], { cwd: dir, env });
    expect(result).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("Install micromamba") });
    expect(existsSync(join(dir, "cache"))).toBe(false);
  });

  it("passes a signal to the script, and the script's exit code back", async () => {
    const script = join(folder(), "script.mjs");
    writeFileSync(
      script,
      'process.on("SIGTERM", () => process.exit(7)); console.log("on"); setInterval(() => {}, 999);',
    );
    const source = `import { handOver } from "./bin/launcher/hand-over.mjs"; handOver(${JSON.stringify(script)}, [], {});`;
    const child = spawn(process.execPath, ["--input-type=module", "-e", source], { cwd: projectRoot });
    await once(child.stdout, "data");
    child.kill("SIGTERM");
    expect(await once(child, "exit")).toEqual([7, null]);
  });

  it.each([
    ["up", true],
    ["-o json up --detach", true],
    ["--org=acme up", true],
    ["up --help", false],
    ["platform restore airfield.archive --master-key master.key", true],
    ["platform backup restore", false],
    ["cluster create up", false],
    ["--org up cluster list", false],
  ])("knows whether `%s` needs the portal built", (line, expected) => {
    expect(startsPlatform(line.split(" "))).toBe(expected);
  });

  it("reinstalls npm packages only when they differ from the lockfile", () => {
    const root = folder();
    const write = (path, packages) => writeFileSync(join(root, path), JSON.stringify({ packages }));
    const installed = { "node_modules/a": { version: "1.0.0" } };
    write("package-lock.json", { "": {}, ...installed, "node_modules/mac": { version: "1.0.0", optional: true } });
    mkdirSync(join(root, "node_modules"));
    expect(dependencyState(root)).toBe("missing");
    write("node_modules/.package-lock.json", installed);
    expect(dependencyState(root)).toBe("current");
    write("package-lock.json", { "node_modules/a": { version: "1.0.1" } });
    expect(dependencyState(root)).toBe("outdated");
    write("package-lock.json", { ...installed, "node_modules/b": { version: "1.0.0" } });
    expect(dependencyState(root)).toBe("outdated");
  });
});
