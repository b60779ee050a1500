import type { Defragmentation } from "@airfield/domain";
import type { Command } from "commander";
import {
  type Columns,
  connect,
  leaf,
  patienceOf,
  print,
  printList,
  relativeTime,
  table,
  withWait,
} from "../frame/index.ts";
import { pollWhile } from "../upgrades/poll.ts";

async function runColumns(): Promise<Columns<Defragmentation>> {
  const { formatBytes, freedBytes } = await import("@airfield/domain");
  return {
    Started: ({ createdAt }) => relativeTime(createdAt),
    By: ({ requestedBy }) => requestedBy,
    State: ({ state }) => state,
    "Members done": ({ members }) => members.map(({ name }) => name).join(", "),
    Freed: (run) => formatBytes(freedBytes(run)),
    Message: ({ message }) => message,
  };
}

export function addDefragmentCommands(parent: Command): void {
  withWait(
    leaf(parent, "defragment <name>", "Give a datastore's free space back, one member at a time", [
      "airfield admin datastore defragment local --wait",
    ]),
    "every member is done",
  ).action(async (datastore: string, _flags: object, command: Command) => {
    const patience = await patienceOf(command);
    const { datastores } = (await connect()).api.admin;
    const first = await datastores.defragment.mutate({ datastore });
    const run = await pollWhile(
      first,
      async () =>
        (await datastores.defragmentations.query({ datastore })).items.find(({ id }) => id === first.id) ?? first,
      patience,
      ({ finishedAt, members }) => (finishedAt === null ? `Members done so far: ${members.length}.` : undefined),
    );
    if (run.state === "failed") throw new Error(run.message);
    const columns = await runColumns();
    await print(command, run, () => table([run], columns));
  });

  leaf(parent, "defragmentations <name>", "List a datastore's last defragmentations", [
    "airfield admin datastore defragmentations local",
  ]).action(async (datastore: string, _flags: object, command: Command) => {
    const page = await (await connect()).api.admin.datastores.defragmentations.query({ datastore });
    await printList(command, page, await runColumns(), "It has not been defragmented yet.");
  });
}
