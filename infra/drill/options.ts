import { randomInt } from "node:crypto";
import { parseArgs } from "node:util";
import { durationHint, parseDuration } from "@airfield/domain";

export interface DrillOptions {
  seed: number;
  durationMs: number;
  clusters: number;
}

export const usage = "Usage: npm run drill -- [--seed N] [--duration 10m] [--clusters 3]";

function wholeNumber(flag: string, text: string, least: number, most: number): number {
  if (/^\d{1,10}$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new Error(`${flag}: ${JSON.stringify(text)} is not a whole number from ${least} to ${most}.`);
}

export function readOptions(args: string[]): DrillOptions {
  const { values } = parseArgs({
    args,
    options: {
      seed: { type: "string", default: String(randomInt(1e6)) },
      duration: { type: "string", default: "10m" },
      clusters: { type: "string", default: "3" },
    },
  });
  const seconds = parseDuration(values.duration) ?? 0;
  if (seconds < 6 || seconds > 86_400) {
    throw new Error(`--duration: ${JSON.stringify(values.duration)} is not from 6s to 24h. ${durationHint}`);
  }
  return {
    seed: wholeNumber("--seed", values.seed, 0, 2 ** 32),
    durationMs: seconds * 1000,
    clusters: wholeNumber("--clusters", values.clusters, 2, 32),
  };
}
