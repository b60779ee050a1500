import { type Mailer, newToken } from "@airfield/auth";
import type { Repositories, UserRecord } from "@airfield/db";
import { type Actor, addSeconds, systemActor } from "@airfield/domain";
import type { SharedSettings } from "@airfield/settings";
import { userAction } from "../audit-actions.ts";
import type { Visit } from "../call.ts";
import { passwordMail } from "./mails.ts";

export interface PasswordLink {
  url: string;
  expiresAt: Date;
}

/** Anyone can ask for a link to any address, so this bounds the mail that a stranger can cause. */
const mostMailedLinks = 5;

export async function issuePasswordLink(
  tx: Repositories,
  { actor, settings }: { actor: Actor; settings: SharedSettings },
  user: UserRecord,
  mailedFor?: { ip: string | null },
): Promise<PasswordLink> {
  const { token, tokenHash } = await newToken("afr");
  const expiresAt = addSeconds(tx.clock.now(), settings.AIRFIELD_PASSWORD_LINK_LIFETIME);
  const mailed = mailedFor !== undefined;
  await tx.passwordLinks.create({ tokenHash, userId: user.id, mailed, expiresAt });
  const details = { mailed, expiresAt: expiresAt.toISOString(), ...(mailed ? { requestedFrom: mailedFor.ip } : {}) };
  await tx.audit.record(actor, userAction(user, "issue_password_link", details));
  // In the fragment, the token reaches no access log and no Referer header.
  return { url: new URL(`/set-password#${token}`, settings.AIRFIELD_PUBLIC_URL).href, expiresAt };
}

/** Does nothing for an unknown address. It does not wait for the mail server, whose delay would tell the two apart. */
export async function mailPasswordLink(
  { store, settings, source }: Visit,
  mailer: Mailer,
  email: string,
): Promise<void> {
  const link = await store.transaction(async (tx) => {
    const found = await tx.users.find({ email });
    const user = found && (await tx.users.lock(found.id));
    if (user === undefined || (await tx.passwordLinks.countMailed(user.id)) >= mostMailedLinks) return undefined;
    // A password would let someone in after the provider has disabled them.
    if (settings.AIRFIELD_OIDC_ISSUER && (await tx.users.signInMethods(user.id)).join() === "oidc") return undefined;
    return issuePasswordLink(tx, { actor: systemActor, settings }, user, source);
  });
  if (link !== undefined) void mailer.send(passwordMail(email, link));
}
