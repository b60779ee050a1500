import { hashPassword, hashToken, userActor } from "@airfield/auth";
import type { InvitationRecord, OrganizationRecord, Repositories, UserRecord } from "@airfield/db";
import {
  AirfieldError,
  conflict,
  type InvitationPreview,
  invitationPreview,
  type OrganizationView,
  refuseField,
  toView,
  type UserActor,
} from "@airfield/domain";
import { invitationAction, userAction } from "../audit-actions.ts";
import type { Call, Visit } from "../call.ts";
import { requirePerson } from "./authorize.ts";
import { withHoldEvents } from "./bundle-holds.ts";
import { mailPasswordLink } from "./password-links.ts";
import { toInvitationView, toOrganizationView } from "./views.ts";

export interface SignUpInput {
  email: string;
  name: string;
  password?: string;
  /** The token of an invitation, which the new account accepts. */
  invitation?: string;
}

interface OpenInvitation {
  invitation: InvitationRecord;
  organization: OrganizationRecord;
}

async function openInvitation(store: Repositories, token: string): Promise<OpenInvitation> {
  const invitation = await store.invitations.findByToken(await hashToken(token));
  const organization = invitation && (await store.organizations.find(invitation.organizationId));
  if (invitation !== undefined && organization?.deletionRequestedAt === null) return { invitation, organization };
  throw new AirfieldError("not_found", "This invitation has expired, was withdrawn or was used. Ask for a new one.");
}

async function join(tx: Repositories, person: UserActor, token: string): Promise<OrganizationView> {
  await tx.users.lock(person.id);
  await tx.organizations.lock((await openInvitation(tx, token)).organization.id);
  const { invitation, organization } = await openInvitation(tx, token);
  if (invitation.email !== person.name) {
    throw new AirfieldError("forbidden", `This invitation is for ${invitation.email}, not for ${person.name}.`);
  }
  if ((await tx.members.find(organization.id, person.id)) !== undefined) {
    throw conflict(`You are a member of ${organization.slug} already.`);
  }
  if (invitation.mailedTokenHash === (await hashToken(token)))
    await tx.users.update(person.id, { emailVerified: true });
  await tx.invitations.remove(invitation.id);
  await withHoldEvents(tx, [organization.id], () => tx.members.add(organization.id, person.id, invitation.role));
  await tx.audit.record(person, invitationAction(invitation, "accept"));
  return toOrganizationView({ organization, role: invitation.role });
}

async function register(visit: Visit, tx: Repositories, input: SignUpInput): Promise<UserRecord | undefined> {
  const user = await tx.users.create({ email: input.email, name: input.name, emailVerified: false, operator: false });
  if (user !== undefined) await tx.audit.record(userActor(user, visit.source), userAction(user, "sign_up"));
  return user;
}

export async function previewInvitation(visit: Visit, { token }: { token: string }): Promise<InvitationPreview> {
  const { invitation, organization } = await openInvitation(visit.store, token);
  return toView(invitationPreview, { ...toInvitationView(invitation), org: organization.slug });
}

export function acceptInvitation(call: Call, { token }: { token: string }): Promise<OrganizationView> {
  const person = requirePerson(call);
  return call.store.transaction((tx) => join(tx, person, token));
}

/** Where mail is set up, a stranger proves the address first, and the answer does not tell whether it was known. */
export async function signUp(visit: Visit, input: SignUpInput): Promise<{ next: "signIn" | "readMail" }> {
  const { store, auth, source } = visit;
  const { email, password, invitation } = input;
  await auth.limits.countAttempt(source, `sign-up ${email}`);
  if (invitation !== undefined) await openInvitation(store, invitation);
  else if (!auth.options.signUp) {
    throw new AirfieldError("forbidden", "Sign-up is closed. Ask an organisation's admin for an invitation.");
  }
  if (invitation === undefined && auth.mailer !== undefined) {
    if (password !== undefined) throw refuseField("password", "Leave it out: it is chosen through a mailed link.");
    await store.transaction((tx) => register(visit, tx, input));
    await mailPasswordLink(visit, auth.mailer, email);
    return { next: "readMail" };
  }
  if (password === undefined) throw refuseField("password", "Choose a password.");
  const passwordHash = await hashPassword(password);
  await store.transaction(async (tx) => {
    const user = await register(visit, tx, input);
    if (user === undefined) throw refuseField("email", `${email} has an account already. Sign in instead.`, "conflict");
    await tx.users.setPasswordHash(user.id, passwordHash);
    if (invitation !== undefined) await join(tx, userActor(user, source), invitation);
  });
  return { next: "signIn" };
}
