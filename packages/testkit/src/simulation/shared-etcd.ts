import { afterAll } from "vitest";
import { startEtcd, type TestEtcd } from "../etcd.ts";

let shared: Promise<TestEtcd> | undefined;

// A test file imports this before it declares its own hooks, so this one runs after them.
afterAll(async () => (await shared)?.close());

/** One for all simulations of a test file. */
export function sharedEtcd(): Promise<TestEtcd> {
  shared ??= startEtcd();
  return shared;
}
