import type { StoredEntry } from "@airfield/domain";
import type { IPutRequest } from "etcd3";
import { callDeadlineMs, type EtcdClient } from "./client.ts";

/** Under etcd's defaults of 128 operations and 1.5 MiB to a request. */
const batch = { keys: 100, bytes: 1024 ** 2 };
const shortestLeaseSeconds = 30;

function bytesOf({ key, value }: StoredEntry): number {
  return key.length + value.length;
}

function* batchesOf(entries: readonly StoredEntry[]): Generator<StoredEntry[]> {
  let gathered: StoredEntry[] = [];
  let bytes = 0;
  for (const entry of entries) {
    if (gathered.length === batch.keys || (gathered.length > 0 && bytes + bytesOf(entry) > batch.bytes)) {
      yield gathered;
      gathered = [];
      bytes = 0;
    }
    gathered.push(entry);
    bytes += bytesOf(entry);
  }
  if (gathered.length > 0) yield gathered;
}

/** Writes entries under a prefix. Each lease is granted anew, for the time that it had left. */
export class PrefixWriter {
  private readonly client: EtcdClient;
  private readonly prefix: Buffer;
  private readonly leases = new Map<string, { id: string; usableUntil: number }>();

  constructor(client: EtcdClient, prefix: string) {
    this.client = client;
    this.prefix = Buffer.from(prefix);
  }

  async write(entries: readonly StoredEntry[]): Promise<void> {
    for (const some of batchesOf(entries)) {
      const success: { request_put: IPutRequest }[] = [];
      for (const { key, value, lease } of some) {
        const put = {
          key: Buffer.concat([this.prefix, key]),
          value: Buffer.from(value.buffer, value.byteOffset, value.length),
          lease: lease === null ? "0" : await this.leaseFor(lease),
        };
        success.push({ request_put: put });
      }
      await this.client.call((etcd) => etcd.kv.txn({ success }));
    }
  }

  private async leaseFor({ id: former, seconds }: { id: string; seconds: number }): Promise<string> {
    const granted = this.leases.get(former);
    if (granted !== undefined && Date.now() < granted.usableUntil) return granted.id;
    const TTL = Math.max(seconds, shortestLeaseSeconds);
    // A write to a lease that has just ended would fail its whole batch.
    const usableUntil = Date.now() + TTL * 1000 - 3 * callDeadlineMs;
    const { ID: id } = await this.client.call((etcd) => etcd.leaseClient.leaseGrant({ TTL }));
    this.leases.set(former, { id, usableUntil });
    return id;
  }
}
