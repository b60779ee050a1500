import {
  changePassword,
  createPasswordLink,
  createPersonalToken,
  endSession,
  getMe,
  listPersonalTokens,
  listSessions,
  listUsers,
  previewPasswordLink,
  previewPersonalTokenRevocation,
  renameMe,
  reportPending,
  requestPasswordReset,
  revokePersonalToken,
  setPassword,
  signUp,
} from "@airfield/core";
import {
  apiKeyView,
  derivedAccess,
  emailAddress,
  meView,
  newApiKeyView,
  newPassword,
  pageOf,
  passwordLength,
  personName,
  revocationPreview,
  sessionView,
  signInOptions,
  userView,
  withPendingRevocations,
} from "@airfield/domain";
import { z } from "zod";
import { procedure, publicProcedure, rest } from "../trpc.ts";
import { keyFields, keyRef, linkToken, paging, takeOver } from "./schemas.ts";

const tag = "Account";

export const meRoutes = {
  get: procedure
    .meta(rest("GET", "/me", tag, "Who the caller is, and their organisations"))
    .output(meView)
    .query(({ ctx }) => getMe(ctx)),

  rename: procedure
    .input(z.strictObject({ name: personName }))
    .output(meView)
    .mutation(({ ctx, input }) => renameMe(ctx, input)),

  changePassword: procedure
    .input(z.strictObject({ currentPassword: z.string().max(passwordLength.max), password: newPassword }))
    .mutation(({ ctx, input }) => changePassword(ctx, input)),

  sessions: procedure.output(pageOf(sessionView)).query(({ ctx }) => listSessions(ctx)),

  endSession: procedure
    .input(z.strictObject({ id: z.string().max(64) }))
    .mutation(({ ctx, input }) => endSession(ctx, input)),
};

/** What the portal's pages call before anyone is signed in. */
export const accountRoutes = {
  options: publicProcedure.output(signInOptions).query(({ ctx }) => ctx.auth.options),

  signUp: publicProcedure
    .input(
      z.strictObject({
        email: emailAddress,
        name: personName,
        password: newPassword.optional(),
        invitation: linkToken.optional(),
      }),
    )
    .output(z.object({ next: z.enum(["signIn", "readMail"]) }))
    .mutation(({ ctx, input }) => signUp(ctx, input)),

  requestPasswordReset: publicProcedure
    .input(z.strictObject({ email: emailAddress }))
    .mutation(({ ctx, input }) => requestPasswordReset(ctx, input)),

  previewPasswordLink: publicProcedure
    .input(z.strictObject({ token: linkToken }))
    .output(z.object({ email: z.string(), ends: z.array(derivedAccess) }))
    .mutation(({ ctx, input }) => previewPasswordLink(ctx, input)),

  setPassword: publicProcedure
    .input(z.strictObject({ token: linkToken, password: newPassword, takeOver }))
    .output(z.object({ email: z.string() }))
    .mutation(({ ctx, input }) => setPassword(ctx, input)),
};

export const tokenRoutes = {
  list: procedure
    .meta(rest("GET", "/me/tokens", tag, "List personal tokens"))
    .input(paging)
    .output(pageOf(apiKeyView))
    .query(({ ctx, input }) => listPersonalTokens(ctx, input)),

  create: procedure
    .meta(rest("POST", "/me/tokens", tag, "Create a personal token; it is shown only now"))
    .input(z.strictObject(keyFields))
    .output(newApiKeyView)
    .mutation(({ ctx, input }) => createPersonalToken(ctx, input)),

  preview: procedure
    .meta(rest("GET", "/me/tokens/{id}/revocation-preview", tag, "List what ends with a personal token"))
    .input(z.strictObject({ id: keyRef }))
    .output(revocationPreview)
    .query(({ ctx, input }) => previewPersonalTokenRevocation(ctx, input)),

  revoke: procedure
    .meta(rest("DELETE", "/me/tokens/{id}", tag, "Revoke a personal token and what was made with it"))
    .input(z.strictObject({ id: keyRef, takeOver }))
    .output(apiKeyView.extend(withPendingRevocations))
    .mutation(({ ctx, input }) => reportPending(ctx, undefined, () => revokePersonalToken(ctx, input))),
};

export const userAdminRoutes = {
  list: procedure
    .meta(rest("GET", "/admin/users", "Operator", "List every account"))
    .input(paging)
    .output(pageOf(userView))
    .query(({ ctx, input }) => listUsers(ctx, input)),

  passwordLink: procedure
    .meta(rest("POST", "/admin/password-links", "Operator", "Make a one-time link that sets an account's password"))
    .input(z.strictObject({ email: emailAddress }))
    .output(z.object({ email: z.string(), url: z.string(), expiresAt: z.iso.datetime() }))
    .mutation(({ ctx, input }) => createPasswordLink(ctx, input)),
};
