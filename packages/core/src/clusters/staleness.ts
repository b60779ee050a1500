import type { Change } from "@airfield/domain";
import { sweepLease } from "@airfield/jobs";
import type { CoreServices } from "../call.ts";

const recheckMs = 5000;

/** With no worker, or no queue to feed one, nothing keeps status true. */
export async function statusIsStale({ jobs }: Pick<CoreServices, "jobs">): Promise<boolean> {
  return !(await jobs.isClaimed(sweepLease.name));
}

/** The change feed, begun anew whenever status goes stale or comes back, since no row changes for that. */
export async function* changesOf(
  services: CoreServices,
  matches: (change: Change) => boolean,
  signal: AbortSignal,
): AsyncGenerator<{ changes: Change[]; stale: boolean }> {
  while (!signal.aborted) {
    const stale = await statusIsStale(services);
    const outdated = new AbortController();
    const ended = AbortSignal.any([signal, outdated.signal]);
    void (async () => {
      do await services.clock.sleep(recheckMs, ended);
      while (!ended.aborted && (await statusIsStale(services)) === stale);
      outdated.abort();
    })();
    try {
      for await (const changes of services.changes.subscribe(matches, ended)) yield { changes, stale };
    } finally {
      outdated.abort();
    }
  }
}
