import type { Unowned } from "@airfield/domain";
import type { Command } from "commander";
import {
  type Columns,
  confirm,
  connect,
  leaf,
  print,
  RefusedInput,
  repeated,
  table,
  warn,
  withYes,
} from "../frame/index.ts";
import { reasonFlag } from "./target.ts";

const columns: Columns<Unowned> = { Kind: ({ kind }) => kind, Name: ({ name }) => name, Keys: ({ keys }) => keys };

type Named = Partial<Record<Unowned["kind"], string[]>>;

export function addScanCommand(parent: Command): void {
  leaf(parent, "scan <name>", "Find prefixes, users and roles that nobody owns", [
    "airfield admin datastore scan local",
  ]).action(async (datastore: string, _flags: object, command: Command) => {
    const report = await (await connect()).api.admin.datastores.scan.mutate({ datastore });
    await print(command, report, () =>
      report.items.length === 0
        ? "Everything in the store has an owner."
        : `${table(report.items, columns)}\n\nNothing was deleted. To delete, see \`airfield admin datastore clean --help\`.`,
    );
    if (report.truncated) warn("There is more than is listed. Deal with these, and scan again.");
  });

  withYes(
    leaf(parent, "clean <name>", "Delete what a scan found; each thing has to be named", [
      'airfield admin datastore clean local --prefix /old/ --user old --role old --reason "Left by a restore"',
    ]),
  )
    .option("--prefix <prefix>", "a prefix to purge; may be repeated", repeated)
    .option("--user <name>", "a user to delete; may be repeated", repeated)
    .option("--role <name>", "a role to delete; may be repeated", repeated)
    .requiredOption(...reasonFlag)
    .action(async (datastore: string, { reason, ...named }: Named & { reason: string }, command: Command) => {
      const items = (["prefix", "user", "role"] as const).flatMap((kind) =>
        (named[kind] ?? []).map((name) => ({ kind, name })),
      );
      if (items.length === 0) throw new RefusedInput("Name what to delete with --prefix, --user or --role.");
      const { api } = await connect();
      await confirm(command, `Delete ${items.map(({ kind, name }) => `${kind} ${name}`).join(", ")} for good?`);
      const result = await api.admin.datastores.deleteUnowned.mutate({ datastore, items, reason });
      await print(command, result, () => "The reaper deletes them now. Follow it with `airfield admin orphan list`.");
    });
}
