import {
  acceptInvitation,
  createInvitation,
  listInvitations,
  listMembers,
  previewInvitation,
  previewMemberChange,
  removeMember,
  reportPending,
  revokeInvitation,
  setMemberRole,
} from "@airfield/core";
import {
  emailAddress,
  invitationPreview,
  invitationView,
  memberView,
  newInvitationView,
  organizationView,
  pageInput,
  pageOf,
  revocationPreview,
  role,
  withPendingRevocations,
} from "@airfield/domain";
import { z } from "zod";
import { orgRef } from "../references.ts";
import { procedure, publicProcedure, rest } from "../trpc.ts";
import { linkToken, takeOver } from "./schemas.ts";

const tag = "People";
const idOrEmail = z.string().min(1).max(254).describe("The id or the email address");
const memberRef = orgRef.extend({ member: idOrEmail });

export const memberRoutes = {
  list: procedure
    .meta(rest("GET", "/orgs/{org}/members", tag, "List members"))
    .input(orgRef.extend(pageInput.shape))
    .output(pageOf(memberView))
    .query(({ ctx, input }) => listMembers(ctx, input)),

  preview: procedure
    .meta(rest("GET", "/orgs/{org}/members/{member}/revocation-preview", tag, "List what ends with a member's access"))
    .input(memberRef.extend({ role: role.optional().describe("Their new role. Without it, they are removed") }))
    .output(revocationPreview)
    .query(({ ctx, input }) => previewMemberChange(ctx, input)),

  setRole: procedure
    .meta(rest("PATCH", "/orgs/{org}/members/{member}", tag, "Change a member's role"))
    .input(memberRef.extend({ role, takeOver }))
    .output(memberView.extend(withPendingRevocations))
    .mutation(({ ctx, input }) => reportPending(ctx, input.org, () => setMemberRole(ctx, input))),

  remove: procedure
    .meta(rest("DELETE", "/orgs/{org}/members/{member}", tag, "Remove a member, or leave"))
    .input(
      memberRef.extend({
        takeOver,
        revokeKeys: z.boolean().default(true).describe("False takes over all their API keys"),
      }),
    )
    .output(memberView.extend(withPendingRevocations))
    .mutation(({ ctx, input }) => reportPending(ctx, input.org, () => removeMember(ctx, input))),
};

export const invitationRoutes = {
  list: procedure
    .meta(rest("GET", "/orgs/{org}/invitations", tag, "List open invitations"))
    .input(orgRef.extend(pageInput.shape))
    .output(pageOf(invitationView))
    .query(({ ctx, input }) => listInvitations(ctx, input)),

  create: procedure
    .meta(rest("POST", "/orgs/{org}/invitations", tag, "Invite someone, replacing their earlier invitation"))
    .input(orgRef.extend({ email: emailAddress, role: role.default("member") }))
    .output(newInvitationView)
    .mutation(({ ctx, input }) => createInvitation(ctx, input)),

  revoke: procedure
    .meta(rest("DELETE", "/orgs/{org}/invitations/{id}", tag, "Withdraw an invitation"))
    .input(orgRef.extend({ id: idOrEmail }))
    .output(invitationView)
    .mutation(({ ctx, input }) => revokeInvitation(ctx, input)),

  // A mutation, so that the token travels in a body and not in a URL.
  preview: publicProcedure
    .input(z.strictObject({ token: linkToken }))
    .output(invitationPreview)
    .mutation(({ ctx, input }) => previewInvitation(ctx, input)),

  accept: procedure
    .meta(rest("POST", "/me/invitations", tag, "Accept an invitation"))
    .input(z.strictObject({ token: linkToken }))
    .output(organizationView)
    .mutation(({ ctx, input }) => acceptInvitation(ctx, input)),
};
