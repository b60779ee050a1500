import { type DeliveryState, type DeliveryView, notFound, type Page, type PageInput, toPage } from "@airfield/domain";
import type { Call } from "../call.ts";
import { parsePosition } from "./feed.ts";
import { auditHook, changeHooks, findHook, type HookRef, ownerOf } from "./hook-scope.ts";

export async function listDeliveries(
  call: Call,
  { state, cursor, limit, ...ref }: HookRef & PageInput & { state?: DeliveryState },
): Promise<Page<DeliveryView>> {
  const hook = await findHook(call.store, await ownerOf(call, ref), ref.id);
  const before = cursor ? BigInt(parsePosition(cursor)) : undefined;
  return toPage(await call.store.deliveries.list(hook, { state, before }, limit + 1), limit, ({ id }) => id);
}

export function testHook(call: Call, ref: HookRef): Promise<{ eventId: string }> {
  return changeHooks(call, ref, async (tx, organizationId) => {
    const hook = await findHook(tx, organizationId, ref.id);
    await tx.hooks.endPause(hook.id);
    await auditHook(call, tx, hook, "test");
    return { eventId: await tx.deliveries.queueTest(hook.id) };
  });
}

/** One event, or without `eventId` all that are not delivered. */
export function replayDeliveries(
  call: Call,
  { eventId, ...ref }: HookRef & { eventId?: string },
): Promise<{ queued: number }> {
  return changeHooks(call, ref, async (tx, organizationId) => {
    const hook = await findHook(tx, organizationId, ref.id);
    await tx.hooks.endPause(hook.id);
    if (eventId !== undefined && !(await tx.deliveries.replay(hook, eventId))) throw notFound("event", eventId);
    const queued = eventId === undefined ? await tx.deliveries.replayUndelivered(hook.id) : 1;
    await auditHook(call, tx, hook, "replay", { eventId: eventId ?? null, queued });
    return { queued };
  });
}
