import { mapPage, orNotFound, type Page, type PageInput, toView, type UserView, userView } from "@airfield/domain";
import type { Call } from "../call.ts";
import { holdCredential, requireOperator } from "./authorize.ts";
import { issuePasswordLink } from "./password-links.ts";

export async function listUsers(call: Call, input: PageInput): Promise<Page<UserView>> {
  requireOperator(call);
  return mapPage(await call.store.users.list(input), (user) => toView(userView, user));
}

/** For a platform without mail: the operator hands the link over by other means. */
export async function createPasswordLink(
  call: Call,
  { email }: { email: string },
): Promise<{ email: string; url: string; expiresAt: string }> {
  requireOperator(call);
  const { url, expiresAt } = await call.store.transaction(async (tx) => {
    await holdCredential(tx, call.actor);
    const user = orNotFound(await tx.users.find({ email }), "user", email);
    return issuePasswordLink(tx, call, user);
  });
  return { email, url, expiresAt: expiresAt.toISOString() };
}
