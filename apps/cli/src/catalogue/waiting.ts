import type { CatalogueEntryDetails, CatalogueEntryView } from "@airfield/domain";
import type { Connection } from "../frame/index.ts";
import { failure, isDecided, isReached, poll, type Standing, type Wait } from "../sets/standings.ts";

/** The list has those first that are not done, so it decides even where it is cut short. */
function standingsOf({ name, standings }: CatalogueEntryDetails): Standing[] {
  return standings
    .filter(({ running }) => running)
    .map((standing) => ({
      ...standing,
      title: standing.cluster,
      cluster: standing.cluster.replace(/(.*)\/(.*)/, "$2 --org $1"),
      set: `catalogue/${name}`,
    }));
}

/** Under `--wait`, returns once the entry is in every running cluster that it belongs in. */
export async function awaitEntry(
  { api }: Connection,
  start: CatalogueEntryView,
  wait: Wait | undefined,
): Promise<CatalogueEntryView> {
  if (wait === undefined) return start;
  const read = (): Promise<CatalogueEntryDetails> => api.admin.catalogue.get.query({ name: start.name });
  const isOver = (entry: CatalogueEntryDetails): boolean =>
    entry.state !== "fetching" && isDecided(standingsOf(entry), wait);
  const latest = await poll(await read(), wait, { read, standingsOf, isOver });
  if (latest.state === "failed") throw new Error(`The chart of ${latest.name} could not be fetched. ${latest.message}`);
  const standings = standingsOf(latest);
  if (isOver(latest) && standings.every((each) => isReached(each, wait))) return latest;
  const headline = isOver(latest) ? `Entry ${latest.name} is not in order.` : `Gave up waiting after ${wait.text}.`;
  throw failure(headline, standings, wait, "The change is not cancelled.");
}
