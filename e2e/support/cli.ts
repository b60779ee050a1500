import type { TestHome } from "@airfield/testkit";
import { expect } from "@playwright/test";

/** Runs a command that has to succeed, and gives its output. No word of `line` may hold a space. */
export async function airfield(home: TestHome, line: string, stdin?: string): Promise<string> {
  const { code, stdout, stderr } = await home.cli(line.split(" "), { stdin });
  expect(code, stderr).toBe(0);
  return stdout;
}

export async function airfieldJson(home: TestHome, line: string, stdin?: string) {
  return JSON.parse(await airfield(home, `${line} -o json`, stdin));
}
