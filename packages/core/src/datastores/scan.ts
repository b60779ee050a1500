import { notFound, refuseFields, type ScanReport, type Unowned } from "@airfield/domain";
import { datastoreAction } from "../audit-actions.ts";
import type { Call } from "../call.ts";
import { type DatastoreRef, findDatastore } from "./read.ts";

const scanTimeoutMs = 60_000;

export async function scanDatastore(call: Call, ref: DatastoreRef): Promise<ScanReport> {
  const datastore = await findDatastore(call, ref.datastore);
  const report = await call.jobs.ask("scanDatastore", { id: datastore.id }, scanTimeoutMs);
  await call.store.audit.record(call.actor, datastoreAction(datastore, "scan", { found: report.items.length }));
  return report;
}

/** Hands what a scan found to the reaper. Each item must be named, and a fresh scan must still find it unowned. */
export async function deleteUnowned(
  call: Call,
  input: DatastoreRef & { items: Omit<Unowned, "keys">[]; reason: string },
): Promise<{ orphanIds: string[] }> {
  const { items, reason } = input;
  const datastore = await findDatastore(call, input.datastore);
  const report = await call.jobs.ask("scanDatastore", { id: datastore.id }, scanTimeoutMs);
  const same =
    (one: Omit<Unowned, "keys">) =>
    (other: Omit<Unowned, "keys">): boolean =>
      one.kind === other.kind && one.name === other.name;
  const issues = items.flatMap((item, index) => {
    if (report.items.some(same(item))) return [];
    return {
      field: `items[${index}]`,
      message: `The ${item.kind} ${JSON.stringify(item.name)} is not there, or has an owner. Scan again.`,
    };
  });
  if (issues.length > 0) throw refuseFields(issues, "conflict");

  const chosen = report.items.filter((item) => items.some(same(item))).map(({ kind, name }) => ({ kind, name }));
  const orphanIds = await call.store.transaction(async (tx) => {
    if ((await tx.datastores.lock(datastore.id)) === undefined) throw notFound("datastore", input.datastore);
    await tx.audit.record(call.actor, datastoreAction(datastore, "delete_unowned", { reason, items: chosen }));
    const common = { state: "open", datastoreId: datastore.id, reason, createdBy: call.actor.name } as const;
    return tx.orphans.add(chosen.map((item) => ({ ...item, ...common })));
  });
  void call.jobs.enqueue("datastores", datastore.id);
  return { orphanIds };
}
