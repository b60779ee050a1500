import type { HookRecord, Repositories } from "@airfield/db";
import {
  addSeconds,
  conflict,
  type HookView,
  type HookWithSecret,
  hookSecretContext,
  hookView,
  newId,
  type Page,
  readDuration,
  refuseField,
  toView,
} from "@airfield/domain";
import { newHookSecret, refusalOf } from "@airfield/hooks";
import type { Call } from "../call.ts";
import { makerOf } from "../identity/index.ts";
import { auditHook, changeHooks, findHook, type HookRef, type HookScope, ownerOf } from "./hook-scope.ts";

const mostHooks = 20;
const longestOverlapSeconds = 7 * 86_400;

async function viewOf(store: Repositories, hook: HookRecord): Promise<HookView> {
  const endsAt = hook.previousSecretEndsAt;
  const previousSecretEndsAt = endsAt !== null && endsAt > store.clock.now() ? endsAt : null;
  return toView(hookView, {
    ...hook,
    createdBy: hook.createdByName,
    previousSecretEndsAt,
    pending: await store.deliveries.countPending(hook.id),
  });
}

function warningsAbout({ settings }: Call, { protocol, hostname }: URL): string[] {
  const refusal = refusalOf(hostname, settings.AIRFIELD_HOOK_ALLOW_CIDRS);
  if (refusal !== undefined) return [`url: Deliveries will fail. ${refusal}`];
  return protocol === "http:" ? ["url: Events are signed, but over http:// anyone on the way can read them."] : [];
}

export async function listHooks(call: Call, scope: HookScope): Promise<Page<HookView>> {
  const hooks = await call.store.hooks.list(await ownerOf(call, scope));
  return { items: await Promise.all(hooks.map((hook) => viewOf(call.store, hook))), nextCursor: null };
}

export function createHook(
  call: Call,
  input: HookScope & { url: string; description: string },
): Promise<HookWithSecret> {
  return changeHooks(call, input, async (tx, organizationId) => {
    if ((await tx.hooks.list(organizationId)).length >= mostHooks) {
      throw conflict(`There are ${mostHooks} hooks already, which is the limit. Delete one first.`);
    }
    const [id, secret, url] = [newId("h"), newHookSecret(), new URL(input.url)];
    const sealedSecret = call.sealer.seal(secret, hookSecretContext(id));
    const { description } = input;
    const hook = await tx.hooks.create({
      id,
      organizationId,
      url: url.href,
      description,
      sealedSecret,
      ...makerOf(call.actor),
    });
    await auditHook(call, tx, hook, "create");
    return { ...(await viewOf(tx, hook)), secret, warnings: warningsAbout(call, url) };
  });
}

export function deleteHook(call: Call, ref: HookRef): Promise<HookView> {
  return changeHooks(call, ref, async (tx, organizationId) => {
    const hook = await findHook(tx, organizationId, ref.id);
    const view = await viewOf(tx, hook);
    await tx.hooks.remove(hook.id);
    await auditHook(call, tx, hook, "delete", { undelivered: view.pending });
    return view;
  });
}

export function rotateHookSecret(call: Call, input: HookRef & { overlap: string }): Promise<HookWithSecret> {
  return changeHooks(call, input, async (tx, organizationId) => {
    const before = await findHook(tx, organizationId, input.id);
    const seconds = readDuration("overlap", input.overlap);
    if (seconds > longestOverlapSeconds) throw refuseField("overlap", `${input.overlap} is too long. Use at most 7d.`);
    const secret = newHookSecret();
    const overlapped = (await viewOf(tx, before)).previousSecretEndsAt !== null;
    const hook = await tx.hooks.setSecrets(before.id, {
      sealedSecret: call.sealer.seal(secret, hookSecretContext(before.id)),
      sealedPreviousSecret: seconds > 0 ? before.sealedSecret : null,
      previousSecretEndsAt: seconds > 0 ? addSeconds(call.clock.now(), seconds) : null,
    });
    await auditHook(call, tx, hook, "rotate_secret", { overlap: input.overlap });
    const warnings = overlapped ? ["The secret from before the last rotation no longer signs."] : [];
    return { ...(await viewOf(tx, hook)), secret, warnings };
  });
}
