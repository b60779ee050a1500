import {
  acceptInvitation,
  createInvitation,
  listInvitations,
  listMembers,
  previewInvitation,
  removeMember,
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
  role,
} from "@airfield/domain";
import { z } from "zod";
import { orgRef } from "../references.ts";
import { procedure, publicProcedure, rest } from "../trpc.ts";
import { linkToken } from "./schemas.ts";

const tag = "People";
const idOrEmail = z.string().min(1).max(254).describe("The id or the email address");
const memberRef = orgRef.extend({ member: idOrEmail });

export const memberRoutes = {
  list: procedure
    .meta(rest("GET", "/orgs/{org}/members", tag, "List members"))
    .input(orgRef.extend(pageInput.shape))
    .output(pageOf(memberView))
    .query(({ ctx, input }) => listMembers(ctx, input)),

  setRole: procedure
    .meta(rest("PATCH", "/orgs/{org}/members/{member}", tag, "Change a member's role"))
    .input(memberRef.extend({ role }))
    .output(memberView)
    .mutation(({ ctx, input }) => setMemberRole(ctx, input)),

  remove: procedure
    .meta(rest("DELETE", "/orgs/{org}/members/{member}", tag, "Remove a member, or leave"))
    .input(memberRef.extend({ revokeKeys: z.boolean().default(false).describe("Also the API keys they created") }))
    .output(memberView)
    .mutation(({ ctx, input }) => removeMember(ctx, input)),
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
