import { z } from "zod";
import { addSeconds } from "../duration.ts";
import type { TimeSpan } from "./period.ts";
import { coveredByBoth, joinSpans, laterOf, uncovered } from "./spans.ts";

/** Every awake cluster is probed within this time, and an outage is on record as at most this much too long. */
export const probeIntervalSeconds = 10;

export const outageReason = z.enum([
  "NotReady",
  "Unreachable",
  "DatastoreDown",
  "Restarting",
  "PlatformDown",
  "PlatformRestored",
]);
export type OutageReason = z.infer<typeof outageReason>;

export const outageCauses: Record<OutageReason, string> = {
  NotReady: "No API server was ready.",
  Unreachable: "No API server answered.",
  DatastoreDown: "The API server could not reach its datastore.",
  Restarting: "The control plane was stopped for a restore or a move.",
  PlatformDown: "Airfield was down, and no API server is known to have served.",
  PlatformRestored: "Airfield was restored from an archive.",
};

export const outageView = z.object({
  clusterId: z.string(),
  clusterName: z.string(),
  from: z.iso.datetime(),
  to: z.iso.datetime().nullable().describe("Null while it lasts"),
  reason: outageReason,
});
export type OutageView = z.infer<typeof outageView>;

/** `to` is null while it lasts. */
export interface OpenSpan {
  from: Date;
  to: Date | null;
}

/** What is known of one cluster's service from `since` until `at`. */
export interface ServiceEvidence {
  since: Date;
  at: Date;
  /** When it ought to have served. */
  owed: readonly OpenSpan[];
  /** Whether an outage was going on at `since`. */
  wasOut: boolean;
  /** Undefined where no probe could be sent. */
  probe: "serving" | OutageReason | undefined;
  /** The runtime's record. Left out where the last probe is so recent that this one speaks for the time between. */
  served: readonly TimeSpan[] | undefined;
}

/** A runtime's record is as old as its own last probe. */
const recordLagSeconds = 5;

/** A round that is a little late is no break in the watch. */
export function isRecent(lastProbe: Date, now: Date): boolean {
  return addSeconds(lastProbe, 2 * probeIntervalSeconds) >= now;
}

function outwardToSeconds({ from, to }: TimeSpan): TimeSpan {
  const rounded = (time: Date, round: (seconds: number) => number): Date => new Date(round(+time / 1000) * 1000);
  return { from: rounded(from, Math.floor), to: rounded(to, Math.ceil) };
}

/** What has begun, ended or gone on since the last probe, in order. What is not known to have served is an outage. */
export function findOutages(evidence: ServiceEvidence): (OpenSpan & { reason: OutageReason })[] {
  const { since, at, owed, wasOut, probe, served } = evidence;
  const fault = probe === "serving" ? undefined : probe;
  const stillOwed = owed.some(({ to }) => to === null);
  const owedSpans = owed.map(({ from, to }) => ({ from: laterOf(from, since), to: to ?? at }));
  // A record that runs through a failed probe has missed whatever the probe met.
  const credible = served?.filter(({ from }) => !wasOut || from > since);

  return coveredByBoth(owedSpans, [{ from: since, to: at }]).flatMap((span) => {
    const current = stillOwed && span.to >= at;
    const failing = current && fault !== undefined;
    if (credible === undefined) return failing ? [{ from: span.from, to: null, reason: fault }] : [];
    const known = credible.flatMap((each) => {
      if (addSeconds(each.to, recordLagSeconds) < span.to) return [each];
      return failing ? [] : [{ from: each.from, to: span.to }];
    });
    // Meters count whole seconds, so one begins up to a second before its server.
    const gaps = uncovered(span, known).filter(({ from, to }) => addSeconds(from, 1) <= to);
    return joinSpans(gaps.map(outwardToSeconds)).map(({ from, to }) => {
      const lasts = current && probe !== "serving" && to >= at;
      const reason = lasts && isRecent(from, at) ? (fault ?? "Unreachable") : "PlatformDown";
      return { from, to: lasts ? null : to, reason };
    });
  });
}
