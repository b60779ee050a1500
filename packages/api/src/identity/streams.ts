import { authorize, type Call, requireLiveCredential, requireOperator } from "@airfield/core";
import type { Actor, Change } from "@airfield/domain";

type Scope = { org: string } | "operator";

/** Lost rights are announced, and an expiry has its time. The upper bound is only a backstop. */
const recheckMs = { soonest: 100, latest: 300_000 };

/** Says when the caller's credential ends. */
async function check(call: Call, scope: Scope): Promise<Date | null> {
  const endsAt = await requireLiveCredential(call);
  if (scope === "operator") requireOperator(call);
  else await authorize(call, scope.org, "viewer");
  return endsAt;
}

/** The actor's membership, key or session. */
function concerns(actor: Actor, { id }: Change): boolean {
  return id === actor.id || (actor.kind !== "system" && id === actor.credential?.id);
}

/** Passes a stream on until its caller loses the right to it, and then ends it with the refusal. */
export async function* whileAuthorized<Item>(
  call: Call,
  scope: Scope,
  signal: AbortSignal | undefined,
  open: (until: AbortSignal) => AsyncIterable<Item>,
): AsyncGenerator<Item> {
  await check(call, scope);
  const ended = new AbortController();
  // Not `AbortSignal.any`, whose `aborted` is slow enough to show when a thousand streams ask.
  const until = ended.signal;
  if (signal?.aborted) return;
  signal?.addEventListener("abort", () => ended.abort(), { signal: until });
  let refusal: { error: unknown } | undefined;
  let timer: NodeJS.Timeout | undefined;

  async function recheck(): Promise<void> {
    try {
      const leftMs = ((await check(call, scope))?.getTime() ?? Number.POSITIVE_INFINITY) - call.clock.now().getTime();
      clearTimeout(timer);
      if (!until.aborted) timer = setTimeout(recheck, Math.min(recheckMs.latest, Math.max(recheckMs.soonest, leftMs)));
    } catch (error) {
      if (!until.aborted) refusal = { error };
      ended.abort();
    }
  }

  async function followRights(): Promise<void> {
    for await (const _ of call.changes.subscribe((change) => concerns(call.actor, change), until)) await recheck();
  }
  void followRights();

  try {
    for await (const item of open(until)) {
      if (until.aborted) break;
      yield item;
    }
  } catch (error) {
    // The refusal takes the place of whatever the stream threw on being cut off.
    if (refusal === undefined) throw error;
  } finally {
    ended.abort();
    clearTimeout(timer);
  }
  if (refusal) throw refusal.error;
}
