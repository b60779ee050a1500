import type { EtcdClient } from "./client.ts";
import { readRevision } from "./write-watch.ts";

/** Outside "/", like the marker. */
const counterKey = Buffer.from("airfield/revision");

/** etcd commits writes that arrive together in one batch. More would slow the tenants' own. */
const writesAtOnce = 64;

/**
 * Raises the store's revision above `past`, or as far as it gets within `budgetMs`, and returns the revision reached.
 * A running etcd cannot skip revisions, so each one takes a write.
 */
export async function advanceRevision(
  admin: EtcdClient,
  past: number,
  budgetMs = Number.POSITIVE_INFINITY,
): Promise<number> {
  const until = Date.now() + budgetMs;
  const write = async (): Promise<number> =>
    Number((await admin.call((etcd) => etcd.kv.put({ key: counterKey, value: Buffer.alloc(0) }))).header.revision);
  let revision = await readRevision(admin);
  while (revision <= past) {
    const writes = Array.from({ length: Math.min(writesAtOnce, past + 1 - revision) }, write);
    revision = Math.max(...(await Promise.all(writes)));
    if (Date.now() >= until) break;
  }
  return revision;
}
