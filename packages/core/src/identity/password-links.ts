import { type Mailer, newToken } from "@airfield/auth";
import type { AuditedAction, Repositories, UserRecord } from "@airfield/db";
import { type Actor, addSeconds, systemActor } from "@airfield/domain";
import type { SharedSettings } from "@airfield/settings";
import { userAction } from "../audit-actions.ts";
import type { Visit } from "../call.ts";
import { keyIdOf } from "./authorize.ts";
import { type Loss, lossOfAccount } from "./losses.ts";
import { passwordMail } from "./mails.ts";

export interface PasswordLink {
  url: string;
  expiresAt: Date;
}

/** Anyone can ask for a link to any address, so this bounds the mail that a stranger can cause. */
const mostMailedLinks = 5;

/** A link that is handed over, not mailed, can give the account to anyone. So each of its organisations hears of it. */
export async function auditLink(tx: Repositories, actor: Actor, action: AuditedAction, mailed: boolean): Promise<void> {
  const memberships = mailed ? [] : await tx.members.ofUser(action.target.id);
  const actions = memberships.map(({ organization }) => ({ ...action, organizationId: organization.id }));
  await tx.audit.recordAll(actor, actions.length > 0 ? actions : [action]);
}

/** What a mailed link ends by proving the address for the first time, since someone else may have held the account. */
export async function lossOnProof(store: Repositories, user: UserRecord): Promise<Loss | undefined> {
  return user.emailVerified ? undefined : lossOfAccount(store, user);
}

export async function issuePasswordLink(
  tx: Repositories,
  { actor, settings }: { actor: Actor; settings: SharedSettings },
  user: UserRecord,
  mailedFor?: { ip: string | null },
): Promise<PasswordLink> {
  const { token, tokenHash } = await newToken("afr");
  const expiresAt = addSeconds(tx.clock.now(), settings.AIRFIELD_PASSWORD_LINK_LIFETIME);
  const mailed = mailedFor !== undefined;
  await tx.passwordLinks.create({
    tokenHash,
    userId: user.id,
    mailed,
    expiresAt,
    createdWithId: keyIdOf(actor) ?? null,
  });
  const details = { mailed, expiresAt: expiresAt.toISOString(), ...(mailed ? { requestedFrom: mailedFor.ip } : {}) };
  await auditLink(tx, actor, userAction(user, "issue_password_link", details), mailed);
  // In the fragment, the token reaches no access log and no Referer header.
  return { url: new URL(`/set-password#${token}`, settings.AIRFIELD_PUBLIC_URL).href, expiresAt };
}

/** Does nothing for an unknown address. It does not wait for the mail server, whose delay would tell the two apart. */
export async function mailPasswordLink(
  { store, settings, source }: Visit,
  mailer: Mailer,
  email: string,
): Promise<void> {
  const mail = await store.transaction(async (tx) => {
    const found = await tx.users.find({ email });
    const user = found && (await tx.users.lock(found.id));
    if (user === undefined || (await tx.passwordLinks.countMailed(user.id)) >= mostMailedLinks) return undefined;
    // A password would let someone in after the provider has disabled them.
    if (settings.AIRFIELD_OIDC_ISSUER && (await tx.users.signInMethods(user.id)).join() === "oidc") return undefined;
    const link = await issuePasswordLink(tx, { actor: systemActor, settings }, user, source);
    return passwordMail(email, link, Boolean((await lossOnProof(tx, user))?.items.length));
  });
  if (mail !== undefined) void mailer.send(mail);
}
