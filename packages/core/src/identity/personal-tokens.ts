import {
  type ApiKeyView,
  mapPage,
  type NewApiKeyView,
  type Page,
  type PageInput,
  type RevocationPreview,
} from "@airfield/domain";
import type { Call } from "../call.ts";
import { holdCredential, requirePerson } from "./authorize.ts";
import { withHoldEvents } from "./bundle-holds.ts";
import { findKey, issueKey, type KeyInput } from "./keys.ts";
import { lockOrganizationsOf, lossOfKey, previewLoss } from "./losses.ts";
import { revoke } from "./revocation.ts";
import { toApiKeyView } from "./views.ts";

export function createPersonalToken(call: Call, input: KeyInput): Promise<NewApiKeyView> {
  const person = requirePerson(call);
  return call.store.transaction(async (tx) => {
    await holdCredential(tx, person);
    return issueKey(tx, person, { userId: person.id }, input);
  });
}

export async function listPersonalTokens(call: Call, input: PageInput): Promise<Page<ApiKeyView>> {
  return mapPage(await call.store.apiKeys.list({ userId: requirePerson(call).id }, input), toApiKeyView);
}

export async function previewPersonalTokenRevocation(call: Call, input: { id: string }): Promise<RevocationPreview> {
  const { store, actor } = call;
  const key = await findKey(store, { userId: requirePerson(call).id }, input.id);
  return previewLoss(store, await lossOfKey(store, actor, key));
}

export async function revokePersonalToken(call: Call, input: { id: string; takeOver: string[] }): Promise<ApiKeyView> {
  const person = requirePerson(call);
  const { key, requeued } = await call.store.transaction(async (tx) => {
    await holdCredential(tx, person);
    await lockOrganizationsOf(tx, person.id);
    const key = await findKey(tx, { userId: person.id }, input.id);
    const loss = await lossOfKey(tx, person, key);
    const end = (): Promise<string[]> => revoke(tx, person, loss, input.takeOver);
    return { key, requeued: await withHoldEvents(tx, loss.admins.organizationIds, end) };
  });
  void call.jobs.enqueue("provision", ...requeued);
  return toApiKeyView(key);
}
