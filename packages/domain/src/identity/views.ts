import { z } from "zod";
import { role } from "../access.ts";

const time = z.iso.datetime();

export const organizationView = z.object({
  id: z.string(),
  name: z.string(),
  role: role.describe("The caller's role in it"),
  deleting: z.boolean(),
  unconfirmed: z.boolean().describe("The caller's membership waits to be confirmed after a restore of the platform"),
  createdAt: time,
});
export type OrganizationView = z.infer<typeof organizationView>;

export const meView = z.object({
  kind: z.enum(["user", "apiKey"]),
  id: z.string(),
  name: z.string(),
  email: z.string().nullable(),
  operator: z.boolean(),
  mayCreateOrganizations: z.boolean(),
  signInMethods: z.array(z.enum(["password", "oidc"])),
  credential: z.object({ kind: z.enum(["session", "key"]), id: z.string(), expiresAt: time.nullable() }).nullable(),
  organizations: z.array(organizationView),
});
export type MeView = z.infer<typeof meView>;

export const memberView = z.object({
  id: z.string().describe("The person's id"),
  email: z.string(),
  name: z.string(),
  role,
  joinedAt: time,
});
export type MemberView = z.infer<typeof memberView>;

export const invitationView = z.object({
  id: z.string(),
  email: z.string(),
  role,
  invitedBy: z.string(),
  expiresAt: time,
  createdAt: time,
});
export type InvitationView = z.infer<typeof invitationView>;

export const newInvitationView = invitationView.extend({
  url: z.string().describe("Shown only now"),
  mail: z.enum(["sent", "failed", "off"]).describe("`off` where the operator has set no mail server"),
});
export type NewInvitationView = z.infer<typeof newInvitationView>;

export const invitationPreview = invitationView
  .pick({ email: true, role: true, invitedBy: true, expiresAt: true })
  .extend({ org: z.string() });
export type InvitationPreview = z.infer<typeof invitationPreview>;

export const apiKeyView = z.object({
  id: z.string(),
  name: z.string(),
  role: role.nullable().describe("Null for a personal token, which has its person's rights"),
  start: z.string().describe("The token's first characters"),
  createdBy: z.string(),
  expiresAt: time.nullable(),
  lastUsedAt: time.nullable().describe("To within five minutes"),
  createdAt: time,
});
export type ApiKeyView = z.infer<typeof apiKeyView>;

export const newApiKeyView = apiKeyView.extend({ token: z.string().describe("Shown only now") });
export type NewApiKeyView = z.infer<typeof newApiKeyView>;

export const sessionView = z.object({
  id: z.string(),
  current: z.boolean(),
  ip: z.string().nullable(),
  userAgent: z.string().nullable(),
  expiresAt: time,
  createdAt: time,
});
export type SessionView = z.infer<typeof sessionView>;

export const userView = z.object({
  id: z.string(),
  email: z.string(),
  name: z.string(),
  operator: z.boolean(),
  createdAt: time,
});
export type UserView = z.infer<typeof userView>;

export const signInOptions = z.object({
  signUp: z.boolean().describe("Anyone may make an account"),
  mail: z.boolean().describe("Links can be sent by mail"),
  singleSignOn: z.string().nullable().describe("The name of the OIDC provider"),
});
export type SignInOptions = z.infer<typeof signInOptions>;
