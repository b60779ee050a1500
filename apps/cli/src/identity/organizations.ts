import type { Command } from "commander";
import {
  confirm,
  connect,
  fetchPages,
  group,
  leaf,
  print,
  printList,
  relativeTime,
  withPaging,
  withYes,
} from "../frame/index.ts";

export function addOrganizationCommands(program: Command): void {
  const orgs = group(program, "org", "Manage organisations");

  leaf(orgs, "create <name>", "Create an organisation that you own", ["airfield org create acme"]).action(
    async (name: string, _flags: object, command: Command) => {
      const created = await (await connect()).api.orgs.create.mutate({ name });
      await print(command, created, () => `Created organisation ${name}. Act in it with --org ${name}.`);
    },
  );

  withPaging(leaf(orgs, "list", "List your organisations", ["airfield org list"])).action(
    async (_flags: object, command: Command) => {
      const { api } = await connect();
      await printList(
        command,
        await fetchPages(command, (page) => api.orgs.list.query(page)),
        {
          Name: ({ name }) => name,
          Role: ({ role }) => role,
          State: ({ deleting }) => (deleting ? "Deleting" : "Active"),
          Created: ({ createdAt }) => relativeTime(createdAt),
        },
        "You are in no organisation. Ask for an invitation, or run `airfield org create NAME`.",
      );
    },
  );

  withYes(
    leaf(orgs, "delete <name>", "Delete an organisation with all its clusters", ["airfield org delete acme --yes"]),
  ).action(async (name: string, _flags: object, command: Command) => {
    const { api } = await connect();
    await confirm(command, `Delete organisation ${name}, with every cluster in it and their data?`);
    const deleted = await api.orgs.delete.mutate({ org: name });
    await print(command, deleted, () => `Deleting organisation ${name}. It goes once it has no cluster left.`);
  });
}
