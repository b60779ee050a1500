import { setTimeout as sleep } from "node:timers/promises";
import type { BundleView } from "@airfield/domain";
import { type OrgConnection, type Patience, progress } from "../frame/index.ts";

const pollMs = 400;

function lineOf({ cluster, state, applied, total, message }: BundleView["clusters"][number]): string {
  const count = state === "removing" ? `${total} left` : `${applied} of ${total} in place`;
  return `${cluster}: ${state}, ${count}. ${message}`.trim();
}

function failure(headline: string, { name, clusters }: BundleView): Error {
  const open = clusters.filter(({ state }) => state !== "applied");
  const hint = `See \`airfield cluster objects ${open[0]?.cluster ?? "NAME"} --set bundle/${name} --failed\`.`;
  return new Error([headline, ...open.map(lineOf), `The change is not cancelled. ${hint}`].join("\n"));
}

/** Returns once the bundle is in every cluster that it belongs in, and out of all others. */
export async function awaitBundle(
  { api, org }: OrgConnection,
  start: BundleView,
  patience: Patience,
): Promise<BundleView> {
  const { isTransient } = await import("@airfield/client");
  let latest = start;
  let shown = "";
  while (latest.deleting || latest.clusters.some(({ state }) => state === "applying" || state === "removing")) {
    if (latest.deleting && latest.clusters.some(({ state }) => state === "failed")) break;
    if (Date.now() > patience.deadline) throw failure(`Gave up waiting after ${patience.text}.`, latest);
    await sleep(pollMs);
    try {
      const { items } = await api.bundles.list.query({ org });
      const found = items.find(({ id }) => id === start.id);
      if (found === undefined && start.deleting) return { ...latest, clusters: [] };
      if (found === undefined) throw new Error(`Bundle ${start.name} was deleted meanwhile.`);
      latest = found;
    } catch (error) {
      if (!isTransient(error)) throw error;
    }
    const report = latest.clusters.map((standing) => lineOf({ ...standing, message: "" })).join("\n");
    if (report !== shown && report !== "") progress(report);
    shown = report;
  }
  if (latest.clusters.every(({ state }) => state === "applied")) return latest;
  throw failure(`Bundle ${latest.name} could not be ${latest.deleting ? "removed" : "applied"} in full.`, latest);
}
