import { DatastoreError } from "@airfield/domain";
import type { IEvent, IWatchCreateRequest, IWatchResponse } from "etcd3";
import type { EtcdClient } from "./client.ts";
import { toDatastoreError, tolerate } from "./failure.ts";
import { markerKey } from "./inspection.ts";

/** What one put or delete did to a tenant's prefix, in bytes of keys and values. */
export interface Write {
  prefix: string;
  /** Zero for a delete. */
  added: number;
  /** The version that it replaced, which stays until a compaction. Undefined if that was compacted already. */
  replaced: number | undefined;
}

export interface WriteListener {
  /** Whole revisions, in order, up to and including `revision`. */
  onWrites(writes: Write[], revision: number): void;
  /** No write is reported after this. */
  onBreak(error: DatastoreError): void;
}

const slash = "/".charCodeAt(0);
const everything = Buffer.of(0);

function toWrite({ type, kv, prev_kv: previous }: IEvent): Write[] {
  const { key } = kv;
  const end = key[0] === slash ? key.indexOf(slash, 1) : -1;
  if (end <= 1) return [];
  const isPut = type === "Put";
  const isNew = isPut && kv.version === "1";
  const replaced = isNew ? 0 : previous ? key.length + previous.value.length : undefined;
  return [{ prefix: key.toString("utf8", 0, end + 1), added: isPut ? key.length + kv.value.length : 0, replaced }];
}

/** Reports every write to the store after `revision`, until the function that it gives is called. */
export async function watchWrites(admin: EtcdClient, revision: number, listener: WriteListener): Promise<() => void> {
  const stream = await admin.call((etcd) => etcd.watchClient.watch({ deadline: Number.POSITIVE_INFINITY }));
  let open = true;
  let pending: { revision: number; writes: Write[] }[] = [];
  const close = (): void => {
    open = false;
    stream.cancel();
  };
  const broke = (error: unknown): void => {
    if (!open) return;
    close();
    listener.onBreak(toDatastoreError(error));
  };
  stream.on("error", broke);
  stream.on("end", () => broke(new DatastoreError({ code: "Unreachable", detail: "" })));
  stream.on("data", (response: IWatchResponse & { fragment?: boolean }) => {
    if (response.canceled) return broke(`the watch was cancelled: ${response.cancel_reason || "it fell behind"}`);
    const last = response.events.at(-1);
    if (!open || last === undefined) return;
    pending = pending.concat(
      response.events.map((event) => ({ revision: Number(event.kv.mod_revision), writes: toWrite(event) })),
    );
    // A backlog comes as one answer in many fragments. Only its newest revision may go on in the next.
    const whole = Number(last.kv.mod_revision) - (response.fragment ? 1 : 0);
    const ready = pending.splice(0, pending.findLastIndex(({ revision }) => revision <= whole) + 1);
    if (ready.length > 0)
      listener.onWrites(
        ready.flatMap(({ writes }) => writes),
        whole,
      );
  });
  // Without fragments, deleting a thousand large values would come as one message.
  const request = {
    key: everything,
    range_end: everything,
    start_revision: revision + 1,
    prev_kv: true,
    fragment: true,
  };
  stream.write({ create_request: request as IWatchCreateRequest });
  return close;
}

/** Whether the versions that were replaced up to `revision` have been compacted away. */
export async function isCompactedTo(admin: EtcdClient, revision: number): Promise<boolean> {
  const request = { key: markerKey, revision: Math.max(1, revision - 1) };
  return (await admin.call((etcd) => etcd.kv.range(request).catch(tolerate(/has been compacted/)))) === undefined;
}

export async function readRevision(admin: EtcdClient): Promise<number> {
  return Number((await admin.call((etcd) => etcd.kv.range({ key: markerKey }))).header.revision);
}
