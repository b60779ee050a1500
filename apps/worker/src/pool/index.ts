import { keepPools, noteMemoryShortage, type ReconcilerServices, tendBootQueues } from "@airfield/reconciler";
import { type Repeating, repeat } from "../repeat.ts";

const tickMs = 2000;

export function startPoolWork(services: ReconcilerServices): Repeating {
  const { store, log } = services;
  const loops = [
    repeat("keep the warm pools", tickMs, log, () => keepPools(services)),
    repeat("tend the queues of starts", tickMs, log, () => tendBootQueues(services)),
    repeat("look at free memory", tickMs, log, async () => {
      const looks = (await store.regions.all()).map((region) =>
        noteMemoryShortage(services, region).catch((error: unknown) =>
          log.debug({ error, region: region.name }, "could not learn a region's free memory"),
        ),
      );
      await Promise.all(looks);
    }),
  ];
  return {
    async stop() {
      await Promise.all(loops.map((loop) => loop.stop()));
    },
  };
}
