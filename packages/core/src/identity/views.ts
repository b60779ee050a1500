import type { ApiKeyRecord, InvitationRecord, MemberRecord, Membership } from "@airfield/db";
import {
  type ApiKeyView,
  apiKeyView,
  type InvitationView,
  invitationView,
  type MemberView,
  type OrganizationView,
  toView,
} from "@airfield/domain";

export function toOrganizationView({ organization, role, unconfirmed = false }: Membership): OrganizationView {
  const { id, slug, deletionRequestedAt, createdAt } = organization;
  return {
    id,
    name: slug,
    role,
    unconfirmed,
    deleting: deletionRequestedAt !== null,
    createdAt: createdAt.toISOString(),
  };
}

export function toMemberView({ user, role, createdAt }: MemberRecord): MemberView {
  return { id: user.id, email: user.email, name: user.name, role, joinedAt: createdAt.toISOString() };
}

export function toInvitationView(invitation: InvitationRecord): InvitationView {
  return toView(invitationView, { ...invitation, invitedBy: invitation.createdByName });
}

export function toApiKeyView(key: ApiKeyRecord): ApiKeyView {
  return toView(apiKeyView, { ...key, createdBy: key.createdByName });
}
