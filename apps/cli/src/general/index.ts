import type { Command } from "commander";
import { connect, findTarget, group, leaf, print, printList } from "../frame/index.ts";
import { addCompletion } from "./completion.ts";
import { addEventCommands } from "./events.ts";

async function printToken(_flags: object, command: Command): Promise<void> {
  const { url, token } = await findTarget();
  await print(command, { url, token }, () => token);
}

async function listVersions(_flags: object, command: Command): Promise<void> {
  const { api } = await connect();
  const { versions, defaultVersion } = await api.platform.info.query();
  const items = versions.map((version) => ({ version, default: version === defaultVersion }));
  await printList(
    command,
    { items, nextCursor: null },
    { Version: (item) => item.version, Default: (item) => item.default },
    "This installation offers no version.",
  );
}

export function addGeneralCommands(program: Command): void {
  addEventCommands(program);
  const versions = group(program, "version", "The Kubernetes versions on offer");
  leaf(versions, "list", "List the Kubernetes versions on offer", ["airfield version list"]).action(listVersions);
  leaf(program, "token", "Print the current API token", ["airfield token"]).action(printToken);
  addCompletion(program);
}
