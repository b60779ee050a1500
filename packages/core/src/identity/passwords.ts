import { hashPassword, hashToken, userActor, verifyPassword } from "@airfield/auth";
import type { PasswordLinkRecord, Repositories, UserRecord } from "@airfield/db";
import { AirfieldError, conflict, type DerivedAccess, refuseField } from "@airfield/domain";
import { userAction } from "../audit-actions.ts";
import type { Call, Visit } from "../call.ts";
import { holdCredential, requirePerson } from "./authorize.ts";
import { withHoldEvents } from "./bundle-holds.ts";
import { lockOrganizationsOf } from "./losses.ts";
import { auditLink, lossOnProof, mailPasswordLink } from "./password-links.ts";
import { revoke } from "./revocation.ts";

async function openLink(store: Repositories, token: string): Promise<{ link: PasswordLinkRecord; user: UserRecord }> {
  const link = await store.passwordLinks.findValid(await hashToken(token));
  const user = link && (await store.users.find({ id: link.userId }));
  if (link !== undefined && user !== undefined) return { link, user };
  throw new AirfieldError("not_found", "This link has expired or was used. Ask for a new one.");
}

export async function requestPasswordReset(visit: Visit, { email }: { email: string }): Promise<void> {
  const { mailer, limits } = visit.auth;
  if (mailer === undefined) {
    throw conflict("This platform sends no mail. Ask its operator for a password link.");
  }
  await limits.countAttempt(visit.source, `reset ${email}`);
  await mailPasswordLink(visit, mailer, email);
}

export async function previewPasswordLink(
  visit: Visit,
  { token }: { token: string },
): Promise<{ email: string; ends: DerivedAccess[] }> {
  const { link, user } = await openLink(visit.store, token);
  const loss = link.mailed ? await lossOnProof(visit.store, user) : undefined;
  return { email: user.email, ends: loss?.items ?? [] };
}

export async function setPassword(
  visit: Visit,
  input: { token: string; password: string; takeOver: string[] },
): Promise<{ email: string }> {
  const { id, email } = (await openLink(visit.store, input.token)).user;
  await visit.auth.limits.countAttempt(visit.source, `set ${email}`);
  const passwordHash = await hashPassword(input.password);
  const requeued = await visit.store.transaction(async (tx) => {
    await tx.users.lock(id);
    const { link, user } = await openLink(tx, input.token);
    const person = userActor(user, visit.source);
    await tx.passwordLinks.removeAll(id);
    await tx.users.setPasswordHash(id, passwordHash);
    await tx.sessions.removeAll(id);
    await auditLink(tx, person, userAction(user, "set_password"), link.mailed);
    if (!link.mailed) return [];
    await lockOrganizationsOf(tx, id);
    const loss = await lossOnProof(tx, user);
    await tx.users.update(id, { emailVerified: true });
    if (loss === undefined) return [];
    return withHoldEvents(tx, loss.admins.organizationIds, () => revoke(tx, person, loss, input.takeOver));
  });
  void visit.jobs.enqueue("provision", ...requeued);
  return { email };
}

/** Signs every other browser out. */
export async function changePassword(call: Call, input: { currentPassword: string; password: string }): Promise<void> {
  const person = requirePerson(call);
  await call.auth.limits.countAttempt(person.source, person.name);
  const hash = await call.store.users.passwordHash(person.id);
  if (hash === undefined) throw conflict("This account has no password. An operator can give you a link to set one.");
  const wrong = refuseField("currentPassword", "That is not your present password.");
  if (!(await verifyPassword({ hash, password: input.currentPassword }))) throw wrong;
  const passwordHash = await hashPassword(input.password);
  await call.store.transaction(async (tx) => {
    await holdCredential(tx, person);
    if ((await tx.users.passwordHash(person.id)) !== hash) throw wrong;
    await tx.users.setPasswordHash(person.id, passwordHash);
    await tx.passwordLinks.removeAll(person.id);
    await tx.sessions.removeAll(person.id, person.credential?.id);
    await tx.audit.record(person, userAction({ id: person.id, email: person.name }, "change_password"));
  });
}
