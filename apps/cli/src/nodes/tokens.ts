import type { JoinTokenView } from "@airfield/domain";
import type { Command } from "commander";
import { type Columns, connectToOrg, group, leaf, print, printList, progress, relativeTime } from "../frame/index.ts";

const columns: Columns<JoinTokenView> = {
  Id: ({ id }) => id,
  Purpose: ({ purpose }) => purpose,
  State: ({ state }) => state,
  "Created by": ({ createdBy }) => createdBy,
  Expires: ({ expiresAt }) => relativeTime(expiresAt),
};

async function list(name: string, _flags: object, command: Command): Promise<void> {
  const { api, org } = await connectToOrg(command);
  const whenEmpty = `There are no join tokens. Make one with \`airfield cluster join-command ${name}\`.`;
  await printList(command, await api.clusters.joinTokens.list.query({ org, name }), columns, whenEmpty);
}

async function revoke(name: string, idOrToken: string, _flags: object, command: Command): Promise<void> {
  const { api, org } = await connectToOrg(command);
  const token = await api.clusters.joinTokens.revoke.mutate({ org, name, id: idOrToken.replace(/\..*/s, "") });
  if (token.state === "revoking")
    progress(`Pending: the token may still work. Follow it with \`airfield revocation list --org ${org} --wait\`.`);
  await print(command, token, () => `Token ${token.id} is ${token.state}. Nodes that have joined with it stay.`);
}

export function addJoinTokens(parent: Command): void {
  const tokens = group(parent, "join-token", "List and revoke the tokens of join and move commands");
  leaf(tokens, "list <name>", "List a cluster's join tokens", ["airfield cluster join-token list shop"]).action(list);
  leaf(tokens, "revoke <name> <id>", "Revoke a join token", ["airfield cluster join-token revoke shop 07401b"]).action(
    revoke,
  );
}
