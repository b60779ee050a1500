import { startEtcd, type TestEtcd } from "../etcd.ts";

let shared: Promise<TestEtcd> | undefined;

/** One for all simulations of a test file. */
export function sharedEtcd(): Promise<TestEtcd> {
  shared ??= startEtcd();
  return shared;
}

export async function closeSharedEtcd(): Promise<void> {
  const etcd = shared;
  shared = undefined;
  await (await etcd)?.close();
}
