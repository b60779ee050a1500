import { fileURLToPath } from "node:url";
import { compileCacheDir, runProgram } from "@airfield/local";
import { expect } from "vitest";

export const main = fileURLToPath(new URL("../src/main.ts", import.meta.url));

/** The CLI without its launcher, and with no settings but those given. */
export function runCli(args: string[], env: Record<string, string>, stdin?: string) {
  return runProgram(process.execPath, [main, ...args], {
    env: { NODE_COMPILE_CACHE: compileCacheDir(), ...env },
    stdin,
  });
}

/** Makes of `cli` one that must succeed, and gives what it prints as JSON. */
export function withJsonOutput(cli) {
  return async (line: string, stdin?: string) => {
    const { code, stdout, stderr } = await cli(`${line} -o json`, stdin);
    expect(code, stderr).toBe(0);
    return JSON.parse(stdout);
  };
}
