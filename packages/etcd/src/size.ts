import type { EtcdClient } from "./client.ts";
import { pagesOf } from "./read-prefix.ts";

/** The bytes of a tenant's present keys and values. Old revisions that await compaction are not counted. */
export async function measurePrefix(admin: EtcdClient, prefix: string, revision = 0): Promise<number> {
  let bytes = 0;
  for await (const page of pagesOf(admin, prefix, revision)) {
    for (const { key, value } of page) bytes += key.length + value.length;
  }
  return bytes;
}
