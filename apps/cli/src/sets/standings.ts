import { setTimeout as sleep } from "node:timers/promises";
import type { SetStatus } from "@airfield/domain";
import { type Command, Option } from "commander";
import { oneLine, type Patience, patienceOf, progress, withWait } from "../frame/index.ts";

/** One set in one cluster, under the name of whichever of the two tells it from the others. */
export type Standing = Omit<SetStatus, "name"> & { title: string; cluster: string; set: string };

export interface Wait extends Patience {
  /** Whether applied is not enough. */
  healthy: boolean;
}

export function withHealthyWait(command: Command, until: string, what: string): Command {
  const healthy = new Option("--healthy", `--wait, and also until ${what}; the timeout is then 5m`);
  return withWait(command, until).addOption(healthy.implies({ wait: true, timeout: "5m" }).conflicts("dryRun"));
}

export async function waitOf(command: Command): Promise<Wait | undefined> {
  const patience = await patienceOf(command);
  return patience && { ...patience, healthy: command.opts<{ healthy?: boolean }>().healthy === true };
}

export function isUnderWay({ state }: Pick<Standing, "state">): boolean {
  return state === "applying" || state === "removing";
}

export function isReached({ state, health }: Standing, { healthy }: Wait): boolean {
  return state === "applied" && (!healthy || health.state === "healthy");
}

/** Whether waiting on is of no use. */
export function hasFailed({ state, health }: Standing, { healthy }: Wait): boolean {
  return state === "failed" || state === "held" || (healthy && health.state === "unhealthy");
}

/** A failure ends the wait for health, but only once every set has been tried. */
export function isDecided(standings: readonly Standing[], wait: Wait): boolean {
  if (standings.some(isUnderWay)) return false;
  return standings.every((each) => isReached(each, wait)) || standings.some((each) => hasFailed(each, wait));
}

function lineOf({ title, state, applied, total, message, health }: Standing, { healthy }: Wait): string {
  if (healthy && state === "applied") return oneLine(`${title}: applied, ${health.state}. ${health.message}`).trim();
  const count = state === "removing" ? `${total} left` : `${applied} of ${total} in place`;
  // What failed may be a removal, or may have left the former revision in place.
  const counted = state === "failed" ? applied > 0 : total > 0;
  return oneLine(`${title}: ${state}${counted ? `, ${count}` : ""}. ${message}`).trim();
}

/** `closing` says what becomes of the request. */
export function failure(headline: string, standings: readonly Standing[], wait: Wait, closing: string): Error {
  const open = standings.filter((each) => !isReached(each, wait));
  const first = open.find((each) => hasFailed(each, wait)) ?? open[0];
  const only = first?.state === "failed" ? " --failed" : first?.state === "applied" ? " --ailing" : "";
  const hint = first ? ` See \`airfield cluster objects ${first.cluster} --set ${first.set}${only}\`.` : "";
  return new Error([headline, ...open.map((each) => lineOf(each, wait)), `${closing}${hint}`].join("\n"));
}

interface Polling<Reading> {
  read(): Promise<Reading>;
  standingsOf(reading: Reading): Standing[];
  isOver(reading: Reading): boolean;
}

/** Reads until it is over or the time is up, and shows each standing that changes. It outlasts a restart of the server. */
export async function poll<Reading>(start: Reading, wait: Wait, polling: Polling<Reading>): Promise<Reading> {
  const { isTransient } = await import("@airfield/client");
  let latest = start;
  let shown: string[] = [];
  while (!polling.isOver(latest) && Date.now() <= wait.deadline) {
    await sleep(400);
    try {
      latest = await polling.read();
    } catch (error) {
      if (!isTransient(error)) throw error;
    }
    const lines = polling.standingsOf(latest).map((each) => lineOf(each, wait));
    for (const line of lines) if (!shown.includes(line)) progress(line);
    shown = lines;
  }
  return latest;
}
