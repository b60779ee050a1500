import { addSeconds } from "@airfield/domain";
import type { DatastoreRequests, RequestHandlers } from "@airfield/jobs";
import {
  checkDatastore,
  probeDatastore,
  type ReconcilerServices,
  reapDatastore,
  recheckDatastoreTombstones,
  scanDatastore,
  tearDown,
} from "@airfield/reconciler";
import { repeat } from "../repeat.ts";
import { Lanes } from "./lanes.ts";

export interface DatastoreWork {
  requestHandlers: Pick<RequestHandlers, keyof DatastoreRequests>;
  stop(): Promise<void>;
}

const teardownSlots = 4;
const hourMs = 3_600_000;
const attemptsKeptSeconds = 30 * 86_400;

export function startDatastoreWork(services: ReconcilerServices): DatastoreWork {
  const { store, jobs, settings, log, workerName } = services;
  const lanes = new Lanes(log);
  const lastThorough = new Map<string, number>();

  function isThoroughDue(id: string): boolean {
    const due = Date.now() - (lastThorough.get(id) ?? 0) >= settings.AIRFIELD_TOMBSTONE_INTERVAL * 1000;
    if (due) lastThorough.set(id, Date.now());
    return due;
  }

  function tendDatastore(id: string): void {
    lanes.run(`check datastore ${id}`, async () => {
      const thorough = isThoroughDue(id);
      const changed = await checkDatastore(services, id, thorough);
      if (thorough || changed) await recheckDatastoreTombstones(services, id);
      lanes.run(`reap datastore ${id}`, () => reapDatastore(services, id));
    });
  }

  jobs.consume("teardown", workerName, teardownSlots, (id) => tearDown(services, id));
  jobs.consume("datastores", workerName, 1, async (id) => tendDatastore(id));
  const loops = [
    repeat("tend datastores", settings.AIRFIELD_DATASTORE_CHECK_INTERVAL * 1000, log, async () => {
      const ids = await store.datastores.ids();
      services.datastores.keepOnly(ids);
      for (const id of ids) tendDatastore(id);
    }),
    repeat("forget old deletion attempts", hourMs, log, () =>
      store.deletions.removeAttemptsBefore(addSeconds(new Date(), -attemptsKeptSeconds)),
    ),
  ];

  return {
    requestHandlers: {
      probeDatastore: (input) => probeDatastore(services, input),
      scanDatastore: ({ id }) => scanDatastore(services, id),
    },
    async stop() {
      await Promise.all(loops.map((loop) => loop.stop()));
      await lanes.close();
    },
  };
}
