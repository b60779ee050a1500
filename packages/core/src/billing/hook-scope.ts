import type { HookRecord, Repositories } from "@airfield/db";
import { hookName, type JsonObject, notFound } from "@airfield/domain";
import type { Call } from "../call.ts";
import { authorize, changeAccess, holdCredential, requireOperator } from "../identity/index.ts";

/** Without an organisation it means the platform-wide hooks. */
export interface HookScope {
  org?: string;
}

export interface HookRef extends HookScope {
  id: string;
}

export async function ownerOf(call: Call, { org }: HookScope): Promise<string | null> {
  if (org !== undefined) return (await authorize(call, org, "admin")).organization.id;
  requireOperator(call);
  return null;
}

export async function findHook(store: Repositories, organizationId: string | null, id: string): Promise<HookRecord> {
  const hook = await store.hooks.find(id);
  if (hook?.organizationId !== organizationId) throw notFound("hook", id);
  return hook;
}

/** Changes to one owner's hooks take turns, and the caller's rights hold until they end. */
export async function changeHooks<Result>(
  call: Call,
  { org }: HookScope,
  change: (tx: Repositories, organizationId: string | null) => Promise<Result>,
): Promise<Result> {
  if (org !== undefined) return changeAccess(call, org, "admin", (tx, { organization }) => change(tx, organization.id));
  requireOperator(call);
  return call.store.transaction(async (tx) => {
    await holdCredential(tx, call.actor);
    await tx.hooks.lockPlatformHooks();
    return change(tx, null);
  });
}

export function auditHook(
  call: Call,
  tx: Repositories,
  hook: HookRecord,
  verb: string,
  details?: JsonObject,
): Promise<void> {
  const target = { kind: "hook", id: hook.id, name: hookName(hook.url) };
  return tx.audit.record(call.actor, { organizationId: hook.organizationId, action: `hook.${verb}`, target, details });
}
