import { join } from "node:path";
import { down, projectRoot, type RunResult, readSignIn, runProgram, type UpResult } from "@airfield/local";
import { removeFolder, scratchFolder } from "./scratch.ts";

export const launcher = join(projectRoot, "bin/airfield");

export interface CliOptions {
  stdin?: string;
  env?: Record<string, string>;
}

export interface TestHome {
  dir: string;
  url: string;
  token: string;
  operatorEmail: string;
  setupUrl: string;
  cli(args: string[], options?: CliOptions): Promise<RunResult>;
  close(): Promise<void>;
}

/** The environment for a home, without the developer's own Airfield settings, which could point elsewhere. */
export function homeEnvironment(dir: string): Record<string, string | undefined> {
  const harmless = (name: string): boolean => !/^AIRFIELD_(?!CACHE$|SKIP_BUILD$)/.test(name);
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => harmless(name)));
  return { ...inherited, AIRFIELD_HOME: dir, AIRFIELD_RELEASE_MIRROR: "none" };
}

export function runCli(dir: string, args: string[], { stdin, env }: CliOptions = {}): Promise<RunResult> {
  return runProgram(launcher, args, { stdin, env: { ...homeEnvironment(dir), ...env } });
}

/** A whole platform, started as a user would but without a warm pool. `env` goes to this first `up`, and the home remembers it. */
export async function startHome({
  env,
  dir = scratchFolder("home"),
}: {
  env?: Record<string, string>;
  dir?: string;
} = {}): Promise<TestHome> {
  const close = (): Promise<void> => down(dir, () => {}).finally(() => removeFolder(dir));
  const { code, stdout, stderr } = await runCli(dir, ["up", "--detach", "-o", "json"], {
    env: { AIRFIELD_WARM_POOL: "0", ...env },
  });
  const signIn = readSignIn(dir);
  if (code !== 0 || !signIn) {
    await close();
    throw new Error(`airfield up ended with exit code ${code}:\n${stderr}`);
  }
  const { operatorEmail, setupUrl }: UpResult = JSON.parse(stdout);
  const cli: TestHome["cli"] = (args, options) => runCli(dir, args, options);
  return { dir, url: signIn.url, token: signIn.token, operatorEmail, setupUrl: setupUrl ?? "", cli, close };
}
