import type { RequestHandlers } from "@airfield/jobs";
import { advanceKeyRotation, type ReconcilerServices, resealStragglers } from "@airfield/reconciler";
import { type Repeating, repeat } from "../repeat.ts";
import { adoptMasterKey } from "./check.ts";
import type { KeyFile } from "./key-file.ts";
import { nextMasterKey } from "./next-key.ts";

export interface MasterKeyWork extends Repeating {
  requestHandlers: Pick<RequestHandlers, "nextMasterKey">;
}

const followMs = 1000;
const hourMs = 3_600_000;

export function startMasterKeyWork(services: ReconcilerServices, keyring: KeyFile, home?: string): MasterKeyWork {
  const { store, log } = services;
  const stopping = new AbortController();

  async function follow(): Promise<void> {
    const label = await adoptMasterKey(store, keyring);
    if (keyring.reload().labels.includes(label)) return;
    throw new Error(`${keyring.path} lacks the current master key, ${label}. Give every worker the same file.`);
  }

  const loops = [
    repeat("follow the master key", followMs, log, follow),
    repeat("rotate the master key", followMs, log, () =>
      advanceKeyRotation(services, () => keyring.reload().labels, stopping.signal),
    ),
    repeat("reseal stragglers", hourMs, log, () => resealStragglers(services, stopping.signal)),
  ];
  return {
    requestHandlers: { nextMasterKey: () => nextMasterKey(store, keyring, home) },
    async stop() {
      stopping.abort();
      await Promise.all(loops.map((loop) => loop.stop()));
    },
  };
}
