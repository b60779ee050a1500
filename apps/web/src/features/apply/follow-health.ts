import type { SetStatus } from "@airfield/domain";

/** A worker checks health ever less often. A page that waits for it asks for checks, and the stream brings their results. */
export function askAgainIn(standings: readonly Pick<SetStatus, "state" | "health">[] = []): number | false {
  const awaited = standings.some(({ state, health }) => state === "applied" && health.state === "progressing");
  return awaited && 5000;
}
