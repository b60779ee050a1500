import type { ApiKeyRecord, InvitationRecord, MemberRecord, Membership } from "@airfield/db";
import type { ApiKeyView, InvitationView, MemberView, OrganizationView } from "@airfield/domain";

export function toOrganizationView({ organization, role }: Membership): OrganizationView {
  const { id, slug, deletionRequestedAt, createdAt } = organization;
  return { id, name: slug, role, deleting: deletionRequestedAt !== null, createdAt: createdAt.toISOString() };
}

export function toMemberView({ user, role, createdAt }: MemberRecord): MemberView {
  return { id: user.id, email: user.email, name: user.name, role, joinedAt: createdAt.toISOString() };
}

export function toInvitationView(invitation: InvitationRecord): InvitationView {
  const { id, email, role, createdByName, expiresAt, createdAt } = invitation;
  return {
    id,
    email,
    role,
    invitedBy: createdByName,
    expiresAt: expiresAt.toISOString(),
    createdAt: createdAt.toISOString(),
  };
}

export function toApiKeyView(key: ApiKeyRecord): ApiKeyView {
  return {
    id: key.id,
    name: key.name,
    role: key.role,
    start: key.start,
    createdBy: key.createdByName,
    expiresAt: key.expiresAt?.toISOString() ?? null,
    lastUsedAt: key.lastUsedAt?.toISOString() ?? null,
    createdAt: key.createdAt.toISOString(),
  };
}
