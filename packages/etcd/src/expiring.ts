import type { EtcdClient } from "./client.ts";

/** Values by their whole key. */
export type Texts = Record<string, string>;

export async function holdsTexts(admin: EtcdClient, texts: Texts): Promise<boolean> {
  const stored = await Promise.all(Object.keys(texts).map((key) => admin.call((etcd) => etcd.get(key).string())));
  return Object.values(texts).every((text, index) => text === stored[index]);
}

/** etcd itself deletes them when the time is over. */
export async function putExpiring(admin: EtcdClient, texts: Texts, seconds: number): Promise<void> {
  const { ID: lease } = await admin.call((etcd) => etcd.leaseClient.leaseGrant({ TTL: seconds }));
  const success = Object.entries(texts).map(([key, text]) => ({
    request_put: { key: Buffer.from(key), value: Buffer.from(text), lease },
  }));
  await admin.call((etcd) => etcd.kv.txn({ success }));
}

export async function deleteKeys(admin: EtcdClient, keys: string[]): Promise<void> {
  const success = keys.map((key) => ({ request_delete_range: { key: Buffer.from(key) } }));
  await admin.call((etcd) => etcd.kv.txn({ success }));
}
