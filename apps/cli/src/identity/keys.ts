import type { ApiKeyView, Role } from "@airfield/domain";
import { type Command, Option } from "commander";
import {
  type Columns,
  connect,
  connectToOrg,
  fetchPages,
  group,
  leaf,
  print,
  printList,
  progress,
  RefusedInput,
  relativeTime,
  withPaging,
} from "../frame/index.ts";
import { endAccess, withRevocationWait } from "./revocations.ts";
import { confirmLoss, type TakeOverFlags, withTakeOver } from "./take-over.ts";

interface KeyFlags {
  personal?: boolean;
  role?: Exclude<Role, "owner">;
  expiresIn?: string;
}

const columns: Columns<ApiKeyView> = {
  Name: ({ name }) => name,
  Id: ({ id }) => id,
  Role: ({ role }) => role ?? "your own",
  "Created by": ({ createdBy }) => createdBy,
  "Last used": ({ lastUsedAt }) => relativeTime(lastUsedAt) ?? "never",
  Expires: ({ expiresAt }) => relativeTime(expiresAt) ?? "never",
};

function withPersonal(command: Command): Command {
  return command.option("--personal", "a personal token, which acts as you, in place of an organisation's key");
}

async function create(name: string, { personal, role, expiresIn }: KeyFlags, command: Command): Promise<void> {
  if (!personal && role === undefined) {
    throw new RefusedInput("--role: Choose viewer, member or admin; or use --personal for a token that acts as you.");
  }
  const key = await (role === undefined
    ? connect().then(({ api }) => api.tokens.create.mutate({ name, expiresIn }))
    : connectToOrg(command).then(({ api, org }) => api.apiKeys.create.mutate({ org, name, role, expiresIn })));
  await print(command, key, () => {
    const expiry = key.expiresAt === null ? "never expires" : `expires ${relativeTime(key.expiresAt)}`;
    progress(`Created ${name} (${key.id}), which ${expiry}. Its token is shown only now:`);
    return key.token;
  });
}

async function list({ personal }: KeyFlags, command: Command): Promise<void> {
  const page = await (personal
    ? connect().then(({ api }) => fetchPages(command, (page) => api.tokens.list.query(page)))
    : connectToOrg(command).then(({ api, org }) =>
        fetchPages(command, (page) => api.apiKeys.list.query({ org, ...page })),
      ));
  await printList(command, page, columns, "There are none. Make one with `airfield apikey create`.");
}

async function revoke(id: string, { personal, takeOver }: KeyFlags & TakeOverFlags, command: Command): Promise<void> {
  const { api, org } = personal ? { ...(await connect()), org: undefined } : await connectToOrg(command);
  const preview = await (org === undefined ? api.tokens.preview.query({ id }) : api.apiKeys.preview.query({ org, id }));
  if (!(await confirmLoss(command, preview, `Revoke ${id}? Whatever uses it loses access.`))) return;
  const key = await endAccess(command, { api, org }, () =>
    org === undefined ? api.tokens.revoke.mutate({ id, takeOver }) : api.apiKeys.revoke.mutate({ org, id, takeOver }),
  );
  await print(command, key, () => `Revoked ${key.name} (${key.id}).`);
}

export function addKeyCommands(program: Command): void {
  const keys = group(program, "apikey", "Manage API keys and personal tokens");
  withPersonal(
    leaf(keys, "create <name>", "Create an API key, and print its token once", [
      "airfield apikey create ci --role member --expires-in 30d",
      "airfield apikey create laptop --personal",
    ]),
  )
    .addOption(
      new Option("--role <role>", "what the key may do").choices(["viewer", "member", "admin"]).conflicts("personal"),
    )
    .option("--expires-in <duration>", 'a duration, or "never" (default: 90d)')
    .action(create);
  withPaging(withPersonal(leaf(keys, "list", "List API keys", ["airfield apikey list"]))).action(list);
  withTakeOver(
    withPersonal(
      withRevocationWait(
        leaf(keys, "revoke <name-or-id>", "Revoke an API key and what was made with it", [
          "airfield apikey revoke ci --wait",
          "airfield apikey revoke ci --take-over all",
        ]),
      ),
    ),
  ).action(revoke);
}
