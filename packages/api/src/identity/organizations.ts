import {
  createApiKey,
  createOrganization,
  deleteOrganization,
  getOrganization,
  listApiKeys,
  listOrganizations,
  previewApiKeyRevocation,
  reportPending,
  revokeApiKey,
} from "@airfield/core";
import {
  apiKeyView,
  newApiKeyView,
  organizationName,
  organizationView,
  pageInput,
  pageOf,
  revocationPreview,
  role,
  withPendingRevocations,
} from "@airfield/domain";
import { z } from "zod";
import { orgRef } from "../references.ts";
import { procedure, rest } from "../trpc.ts";
import { keyFields, keyRef, paging, takeOver } from "./schemas.ts";

export const organizationRoutes = {
  list: procedure
    .meta(rest("GET", "/orgs", "Organisations", "List the caller's organisations"))
    .input(paging)
    .output(pageOf(organizationView))
    .query(({ ctx, input }) => listOrganizations(ctx, input)),

  create: procedure
    .meta(rest("POST", "/orgs", "Organisations", "Create an organisation, owned by the caller"))
    .input(z.strictObject({ name: organizationName }))
    .output(organizationView)
    .mutation(({ ctx, input }) => createOrganization(ctx, input)),

  get: procedure
    .meta(rest("GET", "/orgs/{org}", "Organisations", "Get an organisation"))
    .input(orgRef)
    .output(organizationView)
    .query(({ ctx, input }) => getOrganization(ctx, input)),

  delete: procedure
    .meta(rest("DELETE", "/orgs/{org}", "Organisations", "Delete an organisation with all its clusters"))
    .input(orgRef)
    .output(organizationView)
    .mutation(({ ctx, input }) => deleteOrganization(ctx, input)),
};

export const apiKeyRoutes = {
  list: procedure
    .meta(rest("GET", "/orgs/{org}/api-keys", "API keys", "List API keys"))
    .input(orgRef.extend(pageInput.shape))
    .output(pageOf(apiKeyView))
    .query(({ ctx, input }) => listApiKeys(ctx, input)),

  create: procedure
    .meta(rest("POST", "/orgs/{org}/api-keys", "API keys", "Create an API key; its token is shown only now"))
    .input(orgRef.extend({ ...keyFields, role: role.exclude(["owner"]) }))
    .output(newApiKeyView)
    .mutation(({ ctx, input }) => createApiKey(ctx, input)),

  preview: procedure
    .meta(rest("GET", "/orgs/{org}/api-keys/{id}/revocation-preview", "API keys", "List what ends with an API key"))
    .input(orgRef.extend({ id: keyRef }))
    .output(revocationPreview)
    .query(({ ctx, input }) => previewApiKeyRevocation(ctx, input)),

  revoke: procedure
    .meta(rest("DELETE", "/orgs/{org}/api-keys/{id}", "API keys", "Revoke an API key and what was made with it"))
    .input(orgRef.extend({ id: keyRef, takeOver }))
    .output(apiKeyView.extend(withPendingRevocations))
    .mutation(({ ctx, input }) => reportPending(ctx, input.org, () => revokeApiKey(ctx, input))),
};
