import type { HookRecord, Repositories } from "@airfield/db";
import { type JsonObject, notFound } from "@airfield/domain";
import type { Call } from "../call.ts";
import { authorize, requireOperator } from "../identity/index.ts";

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

/** Changes to one owner's hooks take turns, and an organisation stays until they end. */
export async function changeHooks<Result>(
  call: Call,
  scope: HookScope,
  change: (tx: Repositories, organizationId: string | null) => Promise<Result>,
): Promise<Result> {
  const organizationId = await ownerOf(call, scope);
  return call.store.transaction(async (tx) => {
    if (organizationId === null) await tx.hooks.lockPlatformHooks();
    else if (!(await tx.organizations.lock(organizationId))) throw notFound("organisation", scope.org ?? "");
    return change(tx, organizationId);
  });
}

export function auditHook(
  call: Call,
  tx: Repositories,
  hook: HookRecord,
  verb: string,
  details?: JsonObject,
): Promise<void> {
  // Receivers often keep a token in the path or the query.
  const target = { kind: "hook", id: hook.id, name: new URL(hook.url).origin };
  return tx.audit.record(call.actor, { organizationId: hook.organizationId, action: `hook.${verb}`, target, details });
}
