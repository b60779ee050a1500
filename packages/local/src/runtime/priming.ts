import type { ProcessStatus } from "../supervisor/index.ts";

const primerPrefix = "apiServer-primer-";

export function primerName(port: number): string {
  return primerPrefix + port;
}

export function isPrimer({ name }: { name: string }): boolean {
  return name.startsWith(primerPrefix);
}

/** It gave up on its own first writes: a tenant removed what it recreates at start, and a webhook is in the way. */
export function failedToBootstrap(process: Pick<ProcessStatus, "crash"> | undefined): boolean {
  return process?.crash?.logLines.some((line) => /PostStartHook \\?".*" failed/.test(line)) ?? false;
}
