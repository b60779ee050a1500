import { newToken } from "@airfield/auth";
import {
  addSeconds,
  conflict,
  type InvitationView,
  mapPage,
  type NewInvitationView,
  notFound,
  type Page,
  type PageInput,
  type Role,
  refuseField,
} from "@airfield/domain";
import { invitationAction } from "../audit-actions.ts";
import type { Call } from "../call.ts";
import { authorize, changeAccess, makerOf, refuseAboveOwn } from "./authorize.ts";
import { invitationMail } from "./mails.ts";
import { refuseIfOrganizationDeleting } from "./organizations.ts";
import { toInvitationView } from "./views.ts";

const mostOpen = 200;

export async function createInvitation(
  call: Call,
  { org, email, role }: { org: string; email: string; role: Role },
): Promise<NewInvitationView> {
  const { actor, settings, auth } = call;
  const { token, tokenHash } = await newToken("afi");
  // The inviter sees the first link, so only a second one can prove the address.
  const mailed = auth.mailer && (await newToken("afi"));
  const invitation = await changeAccess(call, org, "admin", async (tx, own) => {
    refuseAboveOwn(own.role, role, "give");
    refuseIfOrganizationDeleting(own.organization);
    const organizationId = own.organization.id;
    if ((await tx.members.find(organizationId, email)) !== undefined) {
      throw refuseField("email", `${email} is a member already. Change their role instead.`, "conflict");
    }
    const earlier = await tx.invitations.find({ organizationId, email });
    if (earlier !== undefined) refuseAboveOwn(own.role, earlier.role, "replace an invitation to");
    else if ((await tx.invitations.count(organizationId)) >= mostOpen) {
      throw conflict(`${mostOpen} invitations are open, which is the most. Revoke one first.`);
    }
    if (auth.mailer && actor.kind !== "system") await auth.limits.countInvitationMail(actor.source, organizationId);
    const expiresAt = addSeconds(tx.clock.now(), settings.AIRFIELD_INVITATION_LIFETIME);
    const hashes = { tokenHash, mailedTokenHash: mailed?.tokenHash ?? null };
    const invitation = await tx.invitations.create({
      organizationId,
      email,
      role,
      expiresAt,
      ...hashes,
      ...makerOf(actor),
    });
    await tx.audit.record(actor, invitationAction(invitation, "create"));
    return invitation;
  });
  const linkOf = (secret: string): string => new URL(`/invitation#${secret}`, settings.AIRFIELD_PUBLIC_URL).href;
  const sent = mailed && (await auth.mailer?.send(invitationMail(invitation, org, linkOf(mailed.token))));
  return {
    ...toInvitationView(invitation),
    url: linkOf(token),
    mail: sent === undefined ? "off" : sent ? "sent" : "failed",
  };
}

export async function listInvitations(call: Call, input: PageInput & { org: string }): Promise<Page<InvitationView>> {
  const { organization } = await authorize(call, input.org, "admin");
  return mapPage(await call.store.invitations.list(organization.id, input), toInvitationView);
}

export function revokeInvitation(call: Call, { org, id }: { org: string; id: string }): Promise<InvitationView> {
  return changeAccess(call, org, "admin", async (tx, own) => {
    const organizationId = own.organization.id;
    const invitation = await tx.invitations.find(
      id.includes("@") ? { organizationId, email: id.toLowerCase() } : { organizationId, id },
    );
    if (invitation === undefined) throw notFound("open invitation", id);
    refuseAboveOwn(own.role, invitation.role, "revoke an invitation to");
    await tx.invitations.remove(invitation.id);
    await tx.audit.record(call.actor, invitationAction(invitation, "revoke"));
    return toInvitationView(invitation);
  });
}
