import { type ApiKeyView, mapPage, type NewApiKeyView, type Page, type PageInput } from "@airfield/domain";
import type { Call } from "../call.ts";
import { requireLiveCredential, requirePerson } from "./authorize.ts";
import { findKey, issueKey, type KeyInput } from "./keys.ts";
import { revokeKeys } from "./revocation.ts";
import { toApiKeyView } from "./views.ts";

export function createPersonalToken(call: Call, input: KeyInput): Promise<NewApiKeyView> {
  const person = requirePerson(call);
  return call.store.transaction(async (tx) => {
    await tx.users.lock(person.id);
    await requireLiveCredential({ store: tx, actor: person });
    return issueKey(tx, person, { userId: person.id }, input);
  });
}

export async function listPersonalTokens(call: Call, input: PageInput): Promise<Page<ApiKeyView>> {
  return mapPage(await call.store.apiKeys.list({ userId: requirePerson(call).id }, input), toApiKeyView);
}

export async function revokePersonalToken(call: Call, input: { id: string }): Promise<ApiKeyView> {
  const person = requirePerson(call);
  const { key, requeued } = await call.store.transaction(async (tx) => {
    await tx.users.lock(person.id);
    const key = await findKey(tx, { userId: person.id }, input.id);
    return { key, requeued: await revokeKeys(tx, person, [key]) };
  });
  void call.jobs.enqueue("provision", ...requeued);
  return toApiKeyView(key);
}
