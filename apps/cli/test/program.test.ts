import { execFileSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { commandPath, commandTree, examplesOf, globalFlags } from "../src/frame/index.ts";
import { createProgram } from "../src/program.ts";

/** Parses a command line with every action replaced, and gives the command that would have run. */
function parse(args: string[]) {
  const program = createProgram();
  let reached = program;
  for (const command of commandTree(program)) {
    command.configureOutput({ writeErr: () => {} });
    if (command.commands.length > 0) continue;
    command.action(() => {
      reached = command;
    });
  }
  program.parse(args, { from: "user" });
  return reached;
}

function wordsOf(example: string) {
  const line = /(?:^|[ (])airfield ([^|><)#]*)/.exec(example)?.[1] ?? "";
  return line.match(/"[^"]*"|'[^']*'|\S+/g) ?? [];
}

const leaves = commandTree(createProgram()).filter(({ commands }) => commands.length === 0);

describe("the command tree", () => {
  it("gives every command a summary, and examples that it accepts", () => {
    for (const command of leaves) {
      const path = commandPath(command);
      expect(command.description(), path).not.toBe("");
      expect(
        examplesOf(command).map((example) => commandPath(parse(wordsOf(example)))),
        path,
      ).toContain(path);
    }
  });

  it.each([
    ["--org acme -o json cluster list"],
    ["cluster --org acme -o json list"],
    ["cluster list --org=acme --output json"],
    ["--org acme cluster list -ojson"],
  ])("reads the global flags in `%s`", (line) => {
    expect(globalFlags(parse(line.split(" ")))).toMatchObject({ org: "acme", output: "json" });
  });

  it("leaves --version after a command to that command", () => {
    expect(parse(["cluster", "create", "shop", "--version", "1.30"]).opts().version).toBe("1.30");
  });

  it("takes a component's flag as a value, even one that looks like its own", () => {
    const command = parse(["cluster", "create", "shop", "--api-server-arg", "--org=x", "--api-server-arg=--v=2"]);
    expect(command.opts().apiServerArg).toEqual(["--org=x", "--v=2"]);
    expect(globalFlags(command).org).toBeUndefined();
  });

  it("loads only commander and the spec's declaration before a command runs", () => {
    const script = `
      import { registerHooks } from "node:module";
      registerHooks({ load: (url, context, next) => (console.log(url), next(url, context)) });
      await import(${JSON.stringify(new URL("../src/program.ts", import.meta.url))});`;
    const loaded = execFileSync(process.execPath, ["--input-type=module", "--eval", script], { encoding: "utf8" });
    const files = loaded.split("\n").filter((url) => url.startsWith("file:"));
    expect(files.some((url) => url.includes("/commander/"))).toBe(true);
    expect(files.filter((url) => !/\/apps\/cli\/|\/commander\/|\/spec\/[a-z-]*field[a-z-]*\.ts$/.test(url))).toEqual(
      [],
    );
  });
});
