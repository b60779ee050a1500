import { setTimeout as sleep } from "node:timers/promises";

/** Repeats `check` until it neither throws nor returns false, and gives its result. The limit only ends a failing test. */
export async function eventually<Result>(
  check: () => Result | Promise<Result>,
  { timeoutMs = 150_000, intervalMs = 100 }: { timeoutMs?: number; intervalMs?: number } = {},
): Promise<Result> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    try {
      const result = await check();
      if (result === false) throw new Error(`Still false after ${timeoutMs} ms: ${check}`);
      return result;
    } catch (error) {
      if (Date.now() >= deadline) throw error;
    }
    await sleep(intervalMs);
  }
}
