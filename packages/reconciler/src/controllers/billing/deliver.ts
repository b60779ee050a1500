import type { HookHold, HookRecord } from "@airfield/db";
import { hookName, hookSecretContext, newId, systemActor } from "@airfield/domain";
import { HookSender } from "@airfield/hooks";
import type { ReconcilerServices } from "../../ports.ts";

const batchSize = 100;
const holdMarginSeconds = 5;
const failuresBeforePause = 3;
const longestPauseSeconds = 60;
const longestRetrySeconds = 3600;
const goneStatus = 410;
/** Standard Webhooks asks senders to slow down at these. */
const overloadStatuses = [429, 502, 504];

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

function disable({ store }: ReconcilerServices, { id, organizationId, url }: HookRecord): Promise<void> {
  return store.transaction(async (tx) => {
    // First, as whoever changes a hook does.
    if (organizationId !== null) await tx.organizations.lock(organizationId);
    if (!(await tx.dispatch.disable(id))) return;
    const target = { kind: "hook", id, name: hookName(url) };
    await tx.audit.record(systemActor, { organizationId, action: "hook.disable", target });
    const message = `The hook to ${target.name} is disabled, since its receiver answered 410 Gone.`;
    if (organizationId !== null) await tx.events.append(organizationId, "hook.disabled", message, { hookId: id });
  });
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
  if (first.disabledAt !== null) return store.dispatch.giveUpIfDisabled(first.id).then(() => 0);
  let hook = first;
  let secrets = secretsOf(services, hook);
  for (;;) {
    const due = await store.dispatch.due(hook, batchSize);
    if (due.length === 0) return 0;
    for (const { id, tries, event } of due) {
      if (stopping.aborted) return 0;
      const attempt = await sender.send(event, secrets, stopping);
      const asked = attempt.error === null ? 0 : Math.min(attempt.retryAfter, longestRetrySeconds);
      const retryIn = Math.max(asked, doubling(tries, longestRetrySeconds));
      const current = await store.dispatch.record(hold, id, attempt, retryIn);
      if (current === undefined) return 0;
      if (attempt.status === goneStatus) return disable(services, hook).then(() => 0);
      const tolerated = overloadStatuses.includes(attempt.status ?? 0) || asked > 0 ? 1 : failuresBeforePause;
      if (current.failures >= tolerated) {
        await store.dispatch.giveUpExpired(hook.id);
        return Math.max(asked, doubling(current.failures - tolerated, longestPauseSeconds));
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
