import type { BundleView } from "@airfield/domain";
import type { Command } from "commander";
import type { OrgConnection } from "../frame/index.ts";
import { failure, isDecided, isReached, poll, type Standing, type Wait, withHealthyWait } from "../sets/standings.ts";

/** Adds `--wait`, `--healthy` and `--timeout`. */
export function withBundleWait(command: Command, until = "it is applied in every cluster"): Command {
  return withHealthyWait(command, until, "its objects are healthy");
}

function standingsOf({ name, clusters }: BundleView): Standing[] {
  return clusters.map((standing) => ({ ...standing, title: standing.cluster, set: `bundle/${name}` }));
}

/** Under `--wait`, returns once the bundle is in every cluster that it belongs in, and out of all others. */
export async function awaitBundle(
  { api, org }: OrgConnection,
  start: BundleView,
  wait: Wait | undefined,
): Promise<BundleView> {
  if (wait === undefined) return start;
  let gone = false;
  async function read(): Promise<BundleView> {
    const found = wait?.healthy
      ? [await api.bundles.get.query({ org, name: start.name, follow: true })]
      : (await api.bundles.list.query({ org })).items;
    const bundle = found.find(({ id }) => id === start.id);
    if (bundle === undefined && !start.deleting) throw new Error(`Bundle ${start.name} was deleted meanwhile.`);
    gone = bundle === undefined;
    return bundle ?? { ...start, clusters: [] };
  }
  const isOver = (bundle: BundleView): boolean =>
    bundle.deleting
      ? gone || bundle.clusters.some(({ state }) => state === "failed")
      : isDecided(standingsOf(bundle), wait);

  const latest = await poll(start, wait, { read, standingsOf, isOver });
  const standings = standingsOf(latest);
  if (isOver(latest) && standings.every((each) => isReached(each, wait))) return latest;
  const outcome = standings.every(({ state }) => state === "applied")
    ? "is not healthy"
    : `could not be ${latest.deleting ? "removed" : "applied"} in full`;
  const headline = isOver(latest) ? `Bundle ${latest.name} ${outcome}.` : `Gave up waiting after ${wait.text}.`;
  throw failure(headline, standings, wait, "The change is not cancelled.");
}
