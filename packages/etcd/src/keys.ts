import type { EtcdClient } from "./client.ts";

const pageSize = 1000;
const slash = "/".charCodeAt(0);

interface KeyRange {
  key: Buffer;
  range_end: Buffer;
}

/** "0" is the byte after "/", so the range holds exactly the keys that start with the prefix. */
export function rangeOf(prefix: string): KeyRange {
  if (!/^\/[^/]+\/$/.test(prefix)) throw new Error(`${JSON.stringify(prefix)} is not a tenant's prefix.`);
  return { key: Buffer.from(prefix), range_end: Buffer.from(`${prefix.slice(0, -1)}0`) };
}

export function after(key: Buffer): Buffer {
  return Buffer.concat([key, Buffer.of(0)]);
}

export async function countKeys(admin: EtcdClient, prefix: string): Promise<number> {
  const range = rangeOf(prefix);
  return Number((await admin.call((etcd) => etcd.kv.range({ ...range, count_only: true }))).count);
}

/** Deletes one page, since one large delete would stall the store for every tenant. Returns how many keys are left. */
export async function purgePage(admin: EtcdClient, prefix: string): Promise<number> {
  const range = rangeOf(prefix);
  const { kvs, count } = await admin.call((etcd) => etcd.kv.range({ ...range, keys_only: true, limit: pageSize }));
  const last = kvs.at(-1);
  if (last === undefined) return 0;
  await admin.call((etcd) => etcd.kv.deleteRange({ key: range.key, range_end: after(last.key) }));
  return Number(count) - kvs.length;
}

/** Every `/name/` that holds a key. It reads one key of each, and jumps over the rest. */
export async function* listPrefixes(admin: EtcdClient): AsyncGenerator<string> {
  let from: Buffer = Buffer.from("/");
  for (;;) {
    const request = { key: from, range_end: Buffer.from("0"), keys_only: true, limit: 1 };
    const key = (await admin.call((etcd) => etcd.kv.range(request))).kvs[0]?.key;
    if (key === undefined) return;
    const end = key.indexOf(slash, 1);
    from = end === -1 ? after(key) : Buffer.concat([key.subarray(0, end), Buffer.from("0")]);
    if (end > 1) yield key.toString("utf8", 0, end + 1);
  }
}
