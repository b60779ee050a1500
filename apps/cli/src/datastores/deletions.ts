import type { DeletionAttempt, DeletionView, Leftover, OrphanView } from "@airfield/domain";
import type { Command } from "commander";
import {
  type Columns,
  connect,
  details,
  fetchPages,
  leaf,
  print,
  printList,
  relativeTime,
  table,
  withPaging,
  withYes,
} from "../frame/index.ts";
import { orphanColumns } from "./orphans.ts";
import { datastoreFlag, oneOrAll, type PlaceFlags, placeOf, reasonFlag, regionFlag, typedName } from "./target.ts";

const exampleId = "c7m2k9x4q1v8t5r3w6zh";

const columns: Columns<DeletionView> = {
  Id: ({ id }) => id,
  Cluster: ({ org, name }) => `${org}/${name}`,
  Requested: ({ requestedAt }) => relativeTime(requestedAt),
  Stuck: ({ stuckSince }) => stuckSince !== null,
  Step: ({ step }) => step,
  Attempts: ({ attempts }) => attempts,
  "Next try": ({ nextAttemptAt }) => relativeTime(nextAttemptAt),
  Cause: ({ cause }) => cause,
};

const leftoverColumns: Columns<Leftover> = {
  Kind: ({ kind }) => kind,
  Name: ({ name }) => name,
  Where: placeOf,
  Retained: ({ retained }) => retained,
};

const attemptColumns: Columns<DeletionAttempt> = {
  Attempt: ({ number }) => number,
  When: ({ at }) => relativeTime(at),
  Step: ({ step }) => step,
  Cause: ({ message }) => message,
};

function stakes(deletions: readonly DeletionView[]): string {
  const names = deletions.map(({ org, name }) => `${org}/${name}`).join(", ");
  const left = deletions.flatMap(({ leftovers }) => leftovers);
  return `This ends the deletion of ${names} and destroys the keys. Left behind, on record:\n${table(left, leftoverColumns)}`;
}

async function orphan(command: Command, target: ReturnType<typeof oneOrAll>, reason: string): Promise<void> {
  const { api } = await connect();
  const { deletions, datastores, regions } = api.admin;
  async function send(): Promise<{ clusterIds: string[]; orphans: OrphanView[] }> {
    if ("id" in target) {
      const deletion = await deletions.get.query(target);
      const confirm = await typedName(command, deletion.name, stakes([deletion]));
      return deletions.orphan.mutate({ ...target, reason, confirm });
    }
    const { name } = await ("region" in target ? regions.get.query(target) : datastores.get.query(target));
    const { items } = await fetchPages(command, (page) => deletions.list.query({ ...target, ...page }));
    const confirm = items.length === 0 ? name : await typedName(command, name, stakes(items));
    const decision = { reason, confirm, clusterIds: items.map(({ id }) => id) };
    if ("region" in target) return deletions.orphanInRegion.mutate({ ...target, ...decision });
    return deletions.orphanAll.mutate({ ...target, ...decision });
  }
  const result = await send();
  await print(command, result, () => {
    const count = `Deletions ended: ${result.clusterIds.length}.`;
    return result.orphans.length === 0 ? count : `${count} Left behind:\n${table(result.orphans, orphanColumns)}`;
  });
}

export function addDeletionCommands(parent: Command): void {
  withPaging(leaf(parent, "list", "List unfinished deletions", ["airfield admin deletion list"]))
    .option(datastoreFlag, "only those on this datastore")
    .option(regionFlag, "only those in this region")
    .action(async ({ datastore, region }: PlaceFlags, command: Command) => {
      const { api } = await connect();
      const page = await fetchPages(command, (paging) =>
        api.admin.deletions.list.query({ datastore, region, ...paging }),
      );
      await printList(command, page, columns, "No deletion is under way.");
    });

  leaf(parent, "get <cluster-id>", "Show a deletion's attempts, and what orphaning it would leave", [
    `airfield admin deletion get ${exampleId}`,
  ]).action(async (id: string, _flags: object, command: Command) => {
    const deletion = await (await connect()).api.admin.deletions.get.query({ id });
    const fields = Object.fromEntries(Object.entries(columns).map(([label, cell]) => [label, cell(deletion)]));
    const summary = details({
      ...fields,
      Policy: deletion.policy,
      "Orphaned by policy": relativeTime(deletion.orphansAt) ?? undefined,
    });
    await print(command, deletion, () =>
      [summary, table(deletion.leftovers, leftoverColumns), table(deletion.history, attemptColumns)].join("\n\n"),
    );
  });

  leaf(parent, "retry [cluster-id]", "Try again now", [
    `airfield admin deletion retry ${exampleId}`,
    "airfield admin deletion retry --datastore local",
  ])
    .option(datastoreFlag, "every deletion on this datastore")
    .option(regionFlag, "every deletion in this region")
    .action(async (id: string | undefined, flags: PlaceFlags, command: Command) => {
      const target = oneOrAll(command, id, flags);
      const { deletions } = (await connect()).api.admin;
      if ("id" in target) {
        const deletion = await deletions.retry.mutate(target);
        return print(command, deletion, () => `Trying the deletion of ${deletion.name} again.`);
      }
      const result = await ("region" in target
        ? deletions.retryInRegion.mutate(target)
        : deletions.retryAll.mutate(target));
      return print(command, result, () => `Deletions being tried again: ${result.clusterIds.length}.`);
    });

  withYes(
    leaf(parent, "orphan [cluster-id]", "End a deletion now, and record what it leaves behind", [
      `airfield admin deletion orphan ${exampleId} --reason "The disk failed"`,
      'airfield admin deletion orphan --datastore local --reason "The disk failed"',
    ]),
  )
    .requiredOption(...reasonFlag)
    .option(datastoreFlag, "every deletion on this datastore")
    .option(regionFlag, "every deletion in this region")
    .action((id: string | undefined, flags: PlaceFlags & { reason: string }, command: Command) =>
      orphan(command, oneOrAll(command, id, flags), flags.reason),
    );
}
