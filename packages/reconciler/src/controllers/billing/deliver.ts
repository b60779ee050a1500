import type { HookHold, HookRecord } from "@airfield/db";
import { hookSecretContext, newId } from "@airfield/domain";
import { HookSender } from "@airfield/hooks";
import type { ReconcilerServices } from "../../ports.ts";

const batchSize = 100;
const holdMarginSeconds = 5;
const failuresBeforePause = 3;
const longestPauseSeconds = 60;
const longestRetrySeconds = 3600;

function doubling(step: number, mostSeconds: number): number {
  return Math.min(mostSeconds, 2 ** step) * (0.75 + Math.random() / 4);
}

function secretsOf(
  { keyring, clock }: ReconcilerServices,
  { id, sealedSecret, sealedPreviousSecret, previousSecretEndsAt }: HookRecord,
): string[] {
  const overlapping =
    sealedPreviousSecret !== null && previousSecretEndsAt !== null && previousSecretEndsAt > clock.now();
  return [sealedSecret, ...(overlapping ? [sealedPreviousSecret] : [])].map((sealed) =>
    keyring.unseal(sealed, hookSecretContext(id)),
  );
}

/** Returns for how many seconds to leave the receiver alone. */
async function sendDue(
  services: ReconcilerServices,
  hold: HookHold,
  first: HookRecord,
  sender: HookSender,
  stopping: AbortSignal,
): Promise<number> {
  const { store } = services;
  let hook = first;
  let secrets = secretsOf(services, hook);
  for (;;) {
    const due = await store.dispatch.due(hook, batchSize);
    if (due.length === 0) return 0;
    for (const { id, tries, event } of due) {
      if (stopping.aborted) return 0;
      const attempt = await sender.send(event, secrets, stopping);
      const current = await store.dispatch.record(hold, id, attempt, doubling(tries, longestRetrySeconds));
      if (current === undefined) return 0;
      if (current.failures >= failuresBeforePause) {
        await store.dispatch.giveUpExpired(hook.id);
        return doubling(current.failures - failuresBeforePause, longestPauseSeconds);
      }
      if (current.sealedSecret !== hook.sealedSecret || secrets.length > 1) secrets = secretsOf(services, current);
      hook = current;
    }
  }
}

/** Sends what is due for one hook, one event at a time. An event is marked only after its answer: at least once. */
export async function deliverHook(services: ReconcilerServices, hookId: string, stopping: AbortSignal): Promise<void> {
  const { AIRFIELD_HOOK_TIMEOUT: timeout, AIRFIELD_HOOK_ALLOW_CIDRS: allowedCidrs } = services.settings;
  const hold = { hookId, holder: newId("w"), seconds: timeout + holdMarginSeconds };
  const hook = await services.store.dispatch.hold(hold);
  if (hook === undefined) return;
  const sender = new HookSender(hook.url, { allowedCidrs, timeoutMs: timeout * 1000 });
  try {
    await services.store.dispatch.release(hold, await sendDue(services, hold, hook, sender, stopping));
  } finally {
    sender.close();
  }
}
