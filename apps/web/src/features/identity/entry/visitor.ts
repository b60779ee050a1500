import type { SignInOptions } from "@airfield/domain";
import { headers } from "next/headers";
import { server } from "@/server/server.ts";

export interface Visitor {
  options: SignInOptions;
  /** The email address, if they are signed in. */
  signedInAs: string | null;
}

/** For the pages that are open to everyone. */
export async function readVisitor(): Promise<Visitor> {
  const incoming = await headers();
  const { auth } = server().services;
  const actor = await auth.actorOfSession(incoming, auth.sourceOf(incoming, "page"));
  return { options: auth.options, signedInAs: actor?.name ?? null };
}
