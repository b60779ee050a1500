import type { AirfieldClient } from "@airfield/client";
import type { RevocationView } from "@airfield/domain";
import type { Command } from "commander";
import {
  type Columns,
  connect,
  connectToOrg,
  fetchPages,
  group,
  leaf,
  type Patience,
  patienceOf,
  printList,
  progress,
  relativeTime,
  withPaging,
  withWait,
} from "../frame/index.ts";
import { pollWhile } from "../upgrades/poll.ts";

/** Without an organisation, the caller's own. */
interface Scope {
  api: AirfieldClient;
  org?: string | undefined;
}

type Query = { state?: "pending"; cursor?: string; limit: number };

const kindTitles = {
  kubeconfigs: "kubeconfigs",
  joinToken: "join token",
  addresses: "addresses",
  authorities: "certificates",
};

const columns: Columns<RevocationView> = {
  Cluster: ({ org, cluster }) => `${org}/${cluster}`,
  Revoked: ({ kind }) => kindTitles[kind],
  Of: ({ subject }) => subject,
  Since: ({ requestedAt }) => relativeTime(requestedAt),
  State: ({ state, message }) => (state === "pending" ? `Pending. ${message}` : "In force"),
};

function read({ api, org }: Scope, query: Query): ReturnType<AirfieldClient["revocations"]["mine"]["query"]> {
  return org === undefined ? api.revocations.mine.query(query) : api.revocations.list.query({ org, ...query });
}

function untilInForce(
  scope: Scope,
  pending: RevocationView[],
  patience: Patience | undefined,
): Promise<RevocationView[]> {
  const readPending = async (): Promise<RevocationView[]> =>
    (await read(scope, { state: "pending", limit: 100 })).items;
  return pollWhile(pending, readPending, patience, ([first]) => first && `cluster ${first.cluster}: ${first.message}`);
}

export function withRevocationWait(command: Command): Command {
  return withWait(command, "no revocation is pending");
}

/** Makes a change that ends access. Under `--wait` it waits until that is in force, and otherwise says that it is not. */
export async function endAccess<Answer extends { pendingRevocations: RevocationView[] }>(
  command: Command,
  scope: Scope,
  change: () => Promise<Answer>,
): Promise<Answer> {
  const patience = await patienceOf(command);
  const answer = await change();
  const pendingRevocations = await untilInForce(scope, answer.pendingRevocations, patience);
  if (pendingRevocations.length > 0) {
    const clusters = [...new Set(pendingRevocations.map(({ cluster }) => cluster))].join(", ");
    const follow = `airfield revocation list ${scope.org === undefined ? "--personal" : `--org ${scope.org}`} --wait`;
    progress(`Pending: revoked access may still work in ${clusters}. Follow it with \`${follow}\`.`);
  }
  return { ...answer, pendingRevocations };
}

async function list({ personal, pending }: { personal?: boolean; pending?: boolean }, command: Command): Promise<void> {
  const patience = await patienceOf(command);
  const scope: Scope = personal ? { api: (await connect()).api } : await connectToOrg(command);
  if (patience) await untilInForce(scope, (await read(scope, { state: "pending", limit: 1 })).items, patience);
  const page = await fetchPages(command, (paging) => read(scope, { ...paging, ...(pending && { state: "pending" }) }));
  await printList(command, page, columns, pending ? "None is pending." : "Nothing was revoked in the last 30 days.");
}

export function addRevocationCommands(program: Command): void {
  const revocations = group(program, "revocation", "See whether revoked access has ended in every cluster");
  const command = leaf(revocations, "list", "List revocations, pending or in force", [
    "airfield revocation list --pending",
    "airfield revocation list --wait",
  ])
    .option("--pending", "only those that are not in force yet")
    .option("--personal", "those of your own access, in any organisation");
  withPaging(withRevocationWait(command)).action(list);
}
