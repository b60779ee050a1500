import {
  type ApiKeyView,
  mapPage,
  type NewApiKeyView,
  type Page,
  type PageInput,
  type RevocationPreview,
  type Role,
} from "@airfield/domain";
import type { Call } from "../call.ts";
import { authorize, changeAccess, refuseAboveOwn } from "./authorize.ts";
import { findKey, issueKey, type KeyInput } from "./keys.ts";
import { lossOfKey, previewLoss } from "./losses.ts";
import { refuseIfOrganizationDeleting } from "./organizations.ts";
import { revoke } from "./revocation.ts";
import { toApiKeyView } from "./views.ts";

export function createApiKey(call: Call, input: KeyInput & { org: string; role: Role }): Promise<NewApiKeyView> {
  return changeAccess(call, input.org, "admin", (tx, { organization, role }) => {
    refuseAboveOwn(role, input.role, "give");
    refuseIfOrganizationDeleting(organization);
    return issueKey(tx, call.actor, { organizationId: organization.id, role: input.role }, input);
  });
}

export async function listApiKeys(call: Call, input: PageInput & { org: string }): Promise<Page<ApiKeyView>> {
  const { organization } = await authorize(call, input.org, "admin");
  return mapPage(await call.store.apiKeys.list({ organizationId: organization.id }, input), toApiKeyView);
}

export async function previewApiKeyRevocation(
  call: Call,
  input: { org: string; id: string },
): Promise<RevocationPreview> {
  const { store, actor } = call;
  const { organization } = await authorize(call, input.org, "admin");
  const key = await findKey(store, { organizationId: organization.id }, input.id);
  return previewLoss(store, await lossOfKey(store, actor, key));
}

export async function revokeApiKey(
  call: Call,
  input: { org: string; id: string; takeOver: string[] },
): Promise<ApiKeyView> {
  const { key, requeued } = await changeAccess(call, input.org, "admin", async (tx, { organization }) => {
    const key = await findKey(tx, { organizationId: organization.id }, input.id);
    return { key, requeued: await revoke(tx, call.actor, await lossOfKey(tx, call.actor, key), input.takeOver) };
  });
  void call.jobs.enqueue("provision", ...requeued);
  return toApiKeyView(key);
}
