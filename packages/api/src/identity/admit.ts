import type { CoreServices } from "@airfield/core";
import type { Actor, RequestSource } from "@airfield/domain";

/** A page of the portal makes this many calls at once. */
const lightBatch = 10;

/** A tRPC batch names its procedures in the path, with commas between. */
function callsIn(request: Request): number {
  return new URL(request.url).pathname.split(/,|%2c/i).length;
}

/** Finds out who asks and from where, and refuses forged requests and those over the rate limit. */
export async function admitRequest(
  { auth }: CoreServices,
  request: Request,
  requestId: string,
  responseHeaders: Headers,
): Promise<{ actor: Actor | null; source: RequestSource; calls: number }> {
  const source = auth.sourceOf(request.headers, requestId);
  auth.limits.answerThrough(source, responseHeaders);
  const actor = await auth.identify(request, source);
  const calls = callsIn(request);
  await auth.limits.countRequests(source, actor?.id, calls);
  await auth.limits.takeTurn(source, actor?.id, Math.min(1, (calls - lightBatch) / 40));
  return { actor, source, calls };
}
