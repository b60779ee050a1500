// A Job with a short time to live could come and go unseen, and nobody would know whether it ran, or how it ended.
// So it is made with a long one, and gets its own once it has ended and Postgres has what must be known of it.
import type { JsonObject } from "@airfield/domain";
import { refOf } from "@airfield/k8s";
import { endingOf, isJob } from "../completion.ts";
import type { ApplyContext } from "../context.ts";
import type { ObjectSet, Wanted } from "../sets.ts";
import { numberAt, textAt } from "../status.ts";

const longSeconds = 7 * 24 * 3600;
/** After that, the checks for drift see it end. */
const closelyWatchedMs = 30_000;
const annotation = "airfield/ttl-seconds-after-finished";

export function withLongLife(wanted: Wanted): Wanted {
  const own = numberAt(wanted.object, "spec.ttlSecondsAfterFinished", longSeconds);
  if (!isJob(wanted.ref) || own >= longSeconds || own < 0 || !Number.isInteger(own)) return wanted;
  const { metadata, spec } = wanted.object as Record<string, JsonObject>;
  const annotations = { ...(metadata?.annotations as JsonObject), [annotation]: String(own) };
  const changed = { metadata: { ...metadata, annotations }, spec: { ...spec, ttlSecondsAfterFinished: longSeconds } };
  return { ...wanted, object: { ...wanted.object, ...changed } };
}

export async function restoreTimeToLive(ctx: ApplyContext, set: ObjectSet, live: JsonObject): Promise<void> {
  const own = textAt(live, `metadata.annotations.${annotation}`);
  if (own === "") return;
  if (endingOf(live) === undefined) {
    const ageMs = ctx.services.clock.now().getTime() - Date.parse(textAt(live, "metadata.creationTimestamp"));
    if (ageMs < closelyWatchedMs) ctx.recheckIn(Math.max(500, ageMs / 2));
    return;
  }
  await ctx.saveAndCheck();
  await ctx.beforeWrite(refOf(live));
  const patch = { metadata: { annotations: { [annotation]: null } }, spec: { ttlSecondsAfterFinished: Number(own) } };
  await (await ctx.clients.of(set)).patch(refOf(live), "merge", patch);
}
