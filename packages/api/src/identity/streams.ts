import { setTimeout as sleep } from "node:timers/promises";
import { authorize, type Call, requireLiveCredential, requireOperator } from "@airfield/core";

type Scope = { org: string } | "operator";

// Asked again on a timer, since a key's expiry announces itself to nobody.
const recheckMs = 2000;

async function check(call: Call, scope: Scope): Promise<void> {
  if (scope !== "operator") return void (await authorize(call, scope.org, "viewer"));
  await requireLiveCredential(call);
  requireOperator(call);
}

/** Passes a stream on until its caller loses the right to it, and then ends it with the refusal. */
export async function* whileAuthorized<Item>(
  call: Call,
  scope: Scope,
  signal: AbortSignal | undefined,
  open: (until: AbortSignal) => AsyncIterable<Item>,
): AsyncGenerator<Item> {
  await check(call, scope);
  const refused = new AbortController();
  const ended = new AbortController();
  const until = AbortSignal.any([refused.signal, ended.signal, ...(signal ? [signal] : [])]);

  async function keepChecking(): Promise<void> {
    for (;;) {
      await sleep(recheckMs, undefined, { signal: until });
      await check(call, scope);
    }
  }
  keepChecking().catch((error: unknown) => until.aborted || refused.abort(error));

  try {
    for await (const item of open(until)) {
      if (until.aborted) break;
      yield item;
    }
  } finally {
    ended.abort();
    // Also in place of whatever the stream threw on being cut off.
    refused.signal.throwIfAborted();
  }
}
