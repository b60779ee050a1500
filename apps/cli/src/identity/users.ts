import type { Command } from "commander";
import {
  adminGroup,
  connect,
  fetchPages,
  group,
  leaf,
  print,
  printList,
  progress,
  relativeTime,
  withPaging,
} from "../frame/index.ts";

export function addUserCommands(program: Command): void {
  const users = group(adminGroup(program), "user", "Look after accounts");

  withPaging(leaf(users, "list", "List every account", ["airfield admin user list"])).action(
    async (_flags: object, command: Command) => {
      const { api } = await connect();
      await printList(
        command,
        await fetchPages(command, (page) => api.admin.users.list.query(page)),
        {
          Email: ({ email }) => email,
          Name: ({ name }) => name,
          Operator: ({ operator }) => operator,
          Created: ({ createdAt }) => relativeTime(createdAt),
        },
        "There are no more accounts.",
      );
    },
  );

  leaf(users, "password-link [email]", "Print a one-time link that sets an account's password (default: yours)", [
    "airfield admin user password-link",
    "airfield admin user password-link developer@example.test",
  ]).action(async (email: string | undefined, _flags: object, command: Command) => {
    const { api } = await connect();
    const link = await api.admin.users.passwordLink.mutate({ email: email ?? (await api.me.get.query()).email ?? "" });
    await print(command, link, () => {
      progress(
        `This link sets the password of ${link.email}. It works once, and expires ${relativeTime(link.expiresAt)}.`,
      );
      return link.url;
    });
  });
}
