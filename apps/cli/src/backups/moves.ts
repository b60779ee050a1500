import type { MoveView } from "@airfield/domain";
import type { Command } from "commander";
import { transferPhaseText } from "../clusters/describe.ts";
import {
  type Columns,
  confirm,
  connect,
  group,
  leaf,
  patienceOf,
  print,
  printList,
  progress,
  refuseOrg,
  relativeTime,
  table,
  warn,
  wholeNumber,
  withWait,
  withYes,
} from "../frame/index.ts";
import { pollWhile } from "../upgrades/poll.ts";
import { followTransfer, withGiveUpWrites } from "./follow.ts";

interface MoveFlags {
  to?: string;
  maxRevisionGap?: number;
}

const moveColumns: Columns<MoveView> = {
  Cluster: ({ org, clusterName }) => `${org}/${clusterName}`,
  From: ({ from }) => from,
  To: ({ to }) => to,
  Phase: transferPhaseText,
  Started: ({ startedAt }) => relativeTime(startedAt),
  Message: ({ message }) => message,
};

function printMove(command: Command, move: MoveView): Promise<void> {
  return print(command, move, () => table([move], moveColumns));
}

async function start(cluster: string, { to, maxRevisionGap }: MoveFlags, command: Command): Promise<void> {
  const patience = await patienceOf(command);
  const { moves } = (await connect()).api.admin;
  await confirm(command, `Move ${cluster}? Its writes pause for the copy, and then its control plane restarts.`);
  const begun = await moves.start.mutate({ cluster, to, maxRevisionGap });
  const read = (): Promise<MoveView> => moves.get.query({ cluster: begun.clusterId });
  await printMove(command, await followTransfer(begun, read, (move) => move, patience));
}

async function cancel(cluster: string, { giveUpWrites }: { giveUpWrites?: true }, command: Command): Promise<void> {
  const patience = await patienceOf(command);
  const { moves } = (await connect()).api.admin;
  const move = await pollWhile(
    await moves.cancel.mutate({ cluster, giveUpWrites }),
    () => moves.get.query({ cluster }),
    patience,
    ({ finishedAt }) => (finishedAt === null ? "the move has not ended yet." : undefined),
  );
  await printMove(command, move);
}

async function list({ datastore }: { datastore?: string }, command: Command): Promise<void> {
  const page = await (await connect()).api.admin.moves.list.query({ datastore });
  await printList(command, page, moveColumns, "There are no moves.");
}

async function drain(datastore: string, { to, maxRevisionGap }: MoveFlags, command: Command): Promise<void> {
  const patience = await patienceOf(command);
  refuseOrg(command, "Leave it out, or use `airfield admin move start`.");
  const { admin } = (await connect()).api;
  await confirm(command, `Cordon ${datastore}, and move every cluster off it? Each pauses and restarts in its turn.`);
  const { moves: queued, skipped } = await admin.moves.drain.mutate({ datastore, to, maxRevisionGap });
  progress(`Datastore ${datastore} is cordoned. Clusters to move: ${queued.length}.`);
  warn(...skipped.map(({ org, clusterName, reason }) => `${org}/${clusterName} stays. ${reason}`));

  // The list holds only so many, unfinished ones first, so what was last seen of the others is kept.
  const latest = new Map(queued.map((move) => [move.id, move]));
  async function readUnfinished(): Promise<MoveView[]> {
    const listed = (await admin.moves.list.query({ datastore })).items.filter(({ id }) => latest.has(id));
    for (const move of listed) {
      const { id, org, clusterName, phase, finishedAt } = move;
      if (finishedAt !== null && latest.get(id)?.finishedAt === null) progress(`${org}/${clusterName}: ${phase}.`);
      latest.set(id, move);
    }
    return listed.filter(({ finishedAt }) => finishedAt === null);
  }
  await pollWhile(queued, readUnfinished, patience, ({ length }) =>
    length === 0 ? undefined : `${length} moves have not ended. They go on; see \`airfield admin move list\`.`,
  );
  const moves = [...latest.values()];
  await print(command, { moves, skipped }, () => (moves.length === 0 ? "" : table(moves, moveColumns)));
  const staying = skipped.length + moves.filter(({ phase }) => phase === "failed").length;
  if (staying > 0)
    throw new Error(`Clusters that stay on ${datastore}: ${staying}. Mend the causes, and drain it again.`);
}

function withMoveFlags(command: Command, until: string): Command {
  command
    .option("--to <datastore>", "where to (default: the emptiest that fits)")
    .option("--max-revision-gap <count>", "how many revisions the target may be behind", wholeNumber);
  return withYes(withWait(command, until));
}

export function addMoves(admin: Command): void {
  const moves = group(admin, "move", "Move clusters between datastores");
  const starting = leaf(moves, "start <cluster>", "Move a cluster, given by id or as ORG/NAME", [
    "airfield admin move start default/shop --to big --wait",
  ]);
  withMoveFlags(starting, "the cluster runs on the other datastore").action(start);
  leaf(moves, "list", "List each cluster's latest move", ["airfield admin move list --datastore local"])
    .option("--datastore <name>", "only those off or onto this datastore")
    .action(list);
  const cancelling = leaf(moves, "cancel <cluster>", "Cancel a move that has not switched yet", [
    "airfield admin move cancel default/shop",
  ]);
  withWait(withGiveUpWrites(cancelling), "the move has ended").action(cancel);

  const datastores = group(admin, "datastore", "Manage the etcd stores that hold clusters' data");
  const draining = leaf(datastores, "drain <name>", "Cordon a datastore and move every cluster off it", [
    "airfield admin datastore drain local --to big --wait --timeout 1h",
  ]);
  withMoveFlags(draining, "every move has ended").action(drain);
}
