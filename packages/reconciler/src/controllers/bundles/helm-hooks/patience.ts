import type { JsonObject } from "@airfield/domain";
import type { ApplyContext } from "../context.ts";
import { numberAt } from "../status.ts";

/** As in Helm. */
const usualSeconds = 300;

export function timeLimitSeconds(hook: JsonObject): number {
  return Math.max(usualSeconds, numberAt(hook, "spec.activeDeadlineSeconds"));
}

/** Asks for another look, less often as time goes by. False once the hook's time is up. */
export function keepWaiting(ctx: ApplyContext, hook: JsonObject, sinceMs: number): boolean {
  const waitedMs = ctx.services.clock.now().getTime() - sinceMs;
  if (waitedMs >= timeLimitSeconds(hook) * 1000) return false;
  ctx.recheckIn(Math.min(10_000, Math.max(250, waitedMs / 4)));
  return true;
}
