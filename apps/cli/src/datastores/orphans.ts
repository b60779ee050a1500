import type { OrphanView } from "@airfield/domain";
import { type Command, Option } from "commander";
import {
  type Columns,
  confirm,
  connect,
  fetchPages,
  leaf,
  print,
  printList,
  relativeTime,
  withPaging,
  withYes,
} from "../frame/index.ts";
import { datastoreFlag, oneOrAll, type PlaceFlags, placeOf, reasonFlag, regionFlag } from "./target.ts";

const exampleId = "n4d8s2f6h1k5p9t3x7bq";

export const orphanColumns: Columns<OrphanView> = {
  Id: ({ id }) => id,
  State: ({ state }) => state,
  Kind: ({ kind }) => kind,
  Name: ({ name }) => name,
  Where: placeOf,
  Cluster: ({ clusterName }) => clusterName,
  Since: ({ createdAt }) => relativeTime(createdAt),
  Note: ({ waitingFor, closingNote }) => waitingFor ?? closingNote,
};

interface ListFlags extends PlaceFlags {
  all?: boolean;
  retained?: boolean;
}

export function addOrphanCommands(parent: Command): void {
  withPaging(
    leaf(parent, "list", "List open orphans", ["airfield admin orphan list", "airfield admin orphan list --all"]),
  )
    .option("--all", "also those that are retained, reaped or written off")
    .addOption(new Option("--retained", "only retained data").conflicts("all"))
    .option(datastoreFlag, "only those on this datastore")
    .option(regionFlag, "only those in this region")
    .action(async ({ all, retained, datastore, region }: ListFlags, command: Command) => {
      const { api } = await connect();
      const state = all ? "all" : retained ? "retained" : "open";
      const page = await fetchPages(command, (paging) =>
        api.admin.orphans.list.query({ state, datastore, region, ...paging }),
      );
      await printList(command, page, orphanColumns, all ? "There are no orphans." : `There are no ${state} orphans.`);
    });

  leaf(parent, "retry [id]", "Try to reap now", [
    `airfield admin orphan retry ${exampleId}`,
    "airfield admin orphan retry --datastore local",
  ])
    .option(datastoreFlag, "every open orphan on this datastore")
    .option(regionFlag, "every open orphan in this region")
    .action(async (id: string | undefined, flags: PlaceFlags, command: Command) => {
      const target = oneOrAll(command, id, flags);
      const { orphans } = (await connect()).api.admin;
      if ("id" in target) {
        const orphan = await orphans.retry.mutate(target);
        return print(command, orphan, () => `Trying to reap ${orphan.name} again. ${orphan.waitingFor ?? ""}`.trim());
      }
      const result = await ("region" in target
        ? orphans.retryInRegion.mutate(target)
        : orphans.retryAll.mutate(target));
      return print(command, result, () => `Orphans being tried again: ${result.count}.`);
    });

  withYes(
    leaf(parent, "write-off [id]", "Stop trying, and leave it where it is", [
      `airfield admin orphan write-off ${exampleId} --reason "The disk was shredded"`,
    ]),
  )
    .requiredOption(...reasonFlag)
    .option(datastoreFlag, "every open orphan on this datastore")
    .option(regionFlag, "every open orphan in this region")
    .action(async (id: string | undefined, { reason, ...place }: PlaceFlags & { reason: string }, command: Command) => {
      const target = oneOrAll(command, id, place);
      const { orphans } = (await connect()).api.admin;
      await confirm(
        command,
        "Airfield will never remove what is written off, and destroys any key kept for it. Go on?",
      );
      if ("id" in target) {
        const orphan = await orphans.writeOff.mutate({ ...target, reason });
        return print(command, orphan, () => `Wrote off ${orphan.name}.`);
      }
      const result = await ("region" in target
        ? orphans.writeOffInRegion.mutate({ ...target, reason })
        : orphans.writeOffAll.mutate({ ...target, reason }));
      return print(command, result, () => `Orphans written off: ${result.count}.`);
    });

  withYes(
    leaf(parent, "release <id>", "Destroy retained data and its key", [
      `airfield admin orphan release ${exampleId} --reason "The retention period is over"`,
    ]),
  )
    .requiredOption(...reasonFlag)
    .action(async (id: string, { reason }: { reason: string }, command: Command) => {
      const { api } = await connect();
      await confirm(command, "Destroy this data and its key for good?");
      const orphan = await api.admin.orphans.release.mutate({ id, reason });
      await print(command, orphan, () => `Destroyed the key. The reaper purges ${orphan.name} as soon as it can.`);
    });
}
