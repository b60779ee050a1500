import type { StoredEntry } from "@airfield/domain";
import type { IKeyValue } from "etcd3";
import type { EtcdClient } from "./client.ts";
import { tolerate } from "./failure.ts";
import { after, rangeOf } from "./keys.ts";

const pageKeys = { first: 32, most: 2000, afterRefusal: 4 };
const leastPageBytes = 64 * 1024;
const tooMuch = tolerate(/message larger than max|DEADLINE_EXCEEDED/);

/**
 * etcd limits a page by its number of keys only, so that number follows the sizes seen so far. A page that is too
 * large, or does not arrive in time, is asked for again in parts.
 */
export async function* pagesOf(client: EtcdClient, prefix: string, revision: number): AsyncGenerator<IKeyValue[]> {
  const range = rangeOf(prefix);
  let [limit, pageBytes] = [pageKeys.first, 1024 ** 2];

  async function read(key: Buffer): Promise<{ kvs: IKeyValue[]; more: boolean }> {
    for (;;) {
      const request = { ...range, key, revision, limit };
      const page = await client.call((etcd) => etcd.kv.range(request).catch(request.limit > 1 ? tooMuch : undefined));
      if (page !== undefined) return page;
      // In two steps to a single key, since a store that hangs costs a deadline at each.
      limit = limit > pageKeys.afterRefusal ? pageKeys.afterRefusal : 1;
      pageBytes = Math.max(leastPageBytes, pageBytes / 2);
    }
  }

  let next: ReturnType<typeof read> | undefined = read(range.key);
  while (next !== undefined) {
    const { kvs, more }: Awaited<ReturnType<typeof read>> = await next;
    const bytes = kvs.reduce((sum, { key, value }) => sum + key.length + value.length, 1);
    limit = Math.max(1, Math.min(pageKeys.most, 2 * limit, Math.floor((kvs.length * pageBytes) / bytes)));
    const last = kvs.at(-1);
    // The next page is on its way while the caller works on this one. Its failure is seen above, or by nobody.
    next = more && last !== undefined ? read(after(last.key)) : undefined;
    next?.catch(() => undefined);
    if (kvs.length > 0) yield kvs;
  }
}

/** Everything under a prefix as it was at one revision, in order of key. */
export async function* readPrefix(client: EtcdClient, prefix: string, revision: number): AsyncGenerator<StoredEntry[]> {
  const leases = new Map<string, StoredEntry["lease"]>([["0", null]]);
  for await (const kvs of pagesOf(client, prefix, revision)) {
    for (const { lease: id } of kvs) {
      if (leases.has(id)) continue;
      const { TTL } = await client.call((etcd) => etcd.leaseClient.leaseTimeToLive({ ID: id }));
      // One that has ended since the revision gives -1.
      leases.set(id, { id, seconds: Math.max(1, Number(TTL)) });
    }
    yield kvs.map(({ key, value, lease }) => ({
      key: key.subarray(prefix.length),
      value,
      lease: leases.get(lease) ?? null,
    }));
  }
}
