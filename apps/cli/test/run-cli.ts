import { fileURLToPath } from "node:url";
import { compileCacheDir, runProgram } from "@airfield/local";

export const main = fileURLToPath(new URL("../src/main.ts", import.meta.url));

/** The CLI without its launcher, and with no settings but those given. */
export function runCli(args: string[], env: Record<string, string>, stdin?: string) {
  return runProgram(process.execPath, [main, ...args], {
    env: { NODE_COMPILE_CACHE: compileCacheDir(), ...env },
    stdin,
  });
}
