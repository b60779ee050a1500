import type { EtcdClient } from "./client.ts";
import { rangeOf } from "./keys.ts";

/** Small, since one value may hold 1.5 MiB. */
const pageSize = 64;

/** The bytes of a tenant's present keys and values. Old revisions that await compaction are not counted. */
export async function measurePrefix(admin: EtcdClient, prefix: string, revision = 0): Promise<number> {
  let range = rangeOf(prefix);
  let bytes = 0;
  for (;;) {
    const request = { ...range, limit: pageSize, revision, serializable: revision === 0 };
    const { kvs, more } = await admin.call((etcd) => etcd.kv.range(request));
    for (const { key, value } of kvs) bytes += key.length + value.length;
    const last = kvs.at(-1);
    if (!more || last === undefined) return bytes;
    range = { ...range, key: Buffer.concat([last.key, Buffer.of(0)]) };
  }
}
