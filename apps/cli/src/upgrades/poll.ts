import { setTimeout as sleep } from "node:timers/promises";
import type { Patience } from "../frame/index.ts";

const pauseMs = 250;

/** Under `--wait`, reads again until `pending` has nothing more to say. It outlasts a restart of the server. */
export async function pollWhile<Value>(
  first: Value,
  read: () => Promise<Value>,
  patience: Patience | undefined,
  pending: (value: Value) => string | undefined,
): Promise<Value> {
  if (patience === undefined) return first;
  const { isTransient } = await import("@airfield/client");
  let value = first;
  for (let cause = pending(value); cause !== undefined; cause = pending(value)) {
    if (Date.now() > patience.deadline) throw new Error(`Gave up waiting after ${patience.text}: ${cause}`);
    await sleep(pauseMs);
    value = await read().catch((error: unknown) => (isTransient(error) ? value : Promise.reject(error)));
  }
  return value;
}
