import type { MasterKeysView } from "@airfield/domain";
import type { Command } from "commander";
import {
  confirm,
  connect,
  leaf,
  patienceOf,
  print,
  progress,
  RefusedInput,
  readText,
  refuseOrg,
  relativeTime,
  table,
  warn,
  withWait,
  withYes,
} from "../frame/index.ts";
import { pollWhile } from "../upgrades/poll.ts";

async function printKeys(command: Command, view: MasterKeysView): Promise<void> {
  const keys = table(view.keys, {
    Key: ({ label }) => label,
    State: ({ state }) => state,
    "Values sealed": ({ values }) => values,
    "In use since": ({ activatedAt }) => relativeTime(activatedAt),
  });
  await print(command, view, () => [keys, view.rotation?.message].filter(Boolean).join("\n\n"));
  warn(...view.warnings);
}

export async function readMasterKeyFile(flag: string, path: string): Promise<string> {
  const [text, { sealingKeyOf }, { errorMessage }] = await Promise.all([
    readText(flag, path),
    import("@airfield/pki"),
    import("@airfield/domain"),
  ]);
  try {
    sealingKeyOf(text);
  } catch (error) {
    throw new RefusedInput(`${flag}: ${errorMessage(error)}`);
  }
  return text;
}

export function addMasterKeyCommands(parent: Command): void {
  leaf(parent, "status", "Show the master key's versions, and a rotation under way", [
    "airfield admin master-key status",
  ]).action(async (_flags: object, command: Command) => {
    await printKeys(command, await (await connect()).api.admin.masterKey.get.query());
  });

  withYes(
    withWait(
      leaf(parent, "rotate", "Seal everything with a new master key, while Airfield runs", [
        "airfield admin master-key rotate --wait",
      ]),
      "every value is sealed with the new key",
    ),
  ).action(async (_flags: object, command: Command) => {
    refuseOrg(command, "Leave it out.");
    const patience = await patienceOf(command);
    const { masterKey } = (await connect()).api.admin;
    await confirm(command, "Rotate the master key? Copies of the key file will have to be made again.");
    const started = await masterKey.rotate.mutate();
    progress("Copy the master key file now: older copies do not have the new key.");
    const read = (): Promise<MasterKeysView> => masterKey.get.query();
    await printKeys(command, await pollWhile(started, read, patience, ({ rotation }) => rotation?.message));
  });

  leaf(parent, "generate", "Print a master key file; it needs no server", [
    "airfield admin master-key generate > master.key",
    "airfield admin master-key generate --from master.key > next.key",
  ])
    .option("--from <file>", "keep this file's keys, and add a newer one; - is stdin")
    .action(async ({ from }: { from?: string }, command: Command) => {
      const { generateMasterKeyFile, sealingKeyOf } = await import("@airfield/pki");
      const file = generateMasterKeyFile(from === undefined ? undefined : await readMasterKeyFile("--from", from));
      await print(command, { file, sealingKey: sealingKeyOf(file) }, () => file);
    });
}
