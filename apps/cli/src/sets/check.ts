import type { SetStatus } from "@airfield/domain";
import type { OrgConnection } from "../frame/index.ts";
import { failure, hasFailed, isDecided, isReached, poll, type Standing, type Wait } from "./standings.ts";

interface Check {
  cluster: string;
  /** The number that `clusters.sync` gave. */
  check: number;
  covers?(set: SetStatus): boolean;
}

interface Answer {
  /** Undefined until the check is done. */
  sets: SetStatus[] | undefined;
  standings: Standing[];
}

function answerTo(
  { api, org }: OrgConnection,
  { cluster, check, covers = () => true }: Check,
  wait: Wait,
  isOver: (standings: Standing[]) => boolean,
): Promise<Answer> {
  return poll<Answer>({ sets: undefined, standings: [] }, wait, {
    async read() {
      const { items, checked } = await api.clusters.sets.query({ org, name: cluster, follow: wait.healthy });
      const sets = checked >= check ? items.filter(covers) : undefined;
      return { sets, standings: (sets ?? []).map((set) => ({ ...set, title: set.name, set: set.name, cluster })) };
    },
    standingsOf: ({ standings }) => standings,
    isOver: ({ sets, standings }) => sets !== undefined && isOver(standings),
  });
}

function conclude(cluster: string, { sets, standings }: Answer, wait: Wait): SetStatus[] {
  if (sets && standings.every((each) => isReached(each, wait))) return sets;
  const gaveUp = `Gave up waiting after ${wait.text}`;
  const unchecked = `${gaveUp}: cluster ${cluster} has not been checked. \`airfield cluster get ${cluster}\` shows whether it answers.`;
  const failed = standings.some((each) => hasFailed(each, wait));
  const headline = !sets ? unchecked : failed ? `Not everything in cluster ${cluster} is in order.` : `${gaveUp}.`;
  throw failure(headline, standings, wait, "Airfield keeps trying.");
}

/** Gives the sets once that very check has found them in order. No earlier result counts. */
export async function awaitCheck(connection: OrgConnection, check: Check, wait: Wait): Promise<SetStatus[]> {
  const answer = await answerTo(connection, check, wait, (standings) => isDecided(standings, wait));
  return conclude(check.cluster, answer, wait);
}

/** Returns once the bundles and catalogue entries of a new cluster run. Its own add-ons need nodes, and do not count. */
export async function awaitFirstBundles(connection: OrgConnection, cluster: string, wait: Wait): Promise<void> {
  const ask = async (): Promise<Check> => {
    const { check } = await connection.api.clusters.sync.mutate({ org: connection.org, name: cluster });
    return { cluster, check, covers: ({ name }) => /^(bundle|catalogue)\//.test(name) };
  };
  const atRest = (standings: Standing[]): boolean =>
    standings.every((each) => isReached(each, wait) || hasFailed(each, wait));
  // They all start at once, so one may fail for want of another's CRD or webhook. It is tried again once the others run.
  const first = await answerTo(connection, await ask(), wait, atRest);
  const again = Date.now() < wait.deadline && first.standings.some(({ state }) => state === "failed");
  if (again) await awaitCheck(connection, await ask(), wait);
  else conclude(cluster, first, wait);
}
