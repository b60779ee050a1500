import { type MeView, notFound, type Page, type SessionView, sessionView, toView } from "@airfield/domain";
import { userAction } from "../audit-actions.ts";
import type { Call } from "../call.ts";
import { requirePerson } from "./authorize.ts";
import { mayCreateOrganizations, organizationsOfActor } from "./organizations.ts";

export async function getMe(call: Call): Promise<MeView> {
  const { actor, store } = call;
  const user = actor.kind === "user" ? await store.users.find({ id: actor.id }) : undefined;
  const credential = actor.kind === "system" ? undefined : actor.credential;
  return {
    kind: user === undefined ? "apiKey" : "user",
    id: actor.id,
    name: user?.name ?? actor.name,
    email: user?.email ?? null,
    operator: user?.operator ?? false,
    mayCreateOrganizations: mayCreateOrganizations(call),
    signInMethods: user === undefined ? [] : await store.users.signInMethods(user.id),
    credential: credential ? { ...credential, expiresAt: credential.expiresAt?.toISOString() ?? null } : null,
    organizations: await organizationsOfActor(call),
  };
}

export async function renameMe(call: Call, { name }: { name: string }): Promise<MeView> {
  const person = requirePerson(call);
  await call.store.transaction(async (tx) => {
    await tx.audit.record(person, userAction(await tx.users.update(person.id, { name }), "rename", { name }));
  });
  return getMe(call);
}

export async function listSessions(call: Call): Promise<Page<SessionView>> {
  const person = requirePerson(call);
  const items = (await call.store.sessions.ofUser(person.id)).map((session) => {
    const client = { ip: session.ipAddress || null, userAgent: session.userAgent || null };
    return toView(sessionView, { ...session, ...client, current: session.id === person.credential?.id });
  });
  return { items, nextCursor: null };
}

export async function endSession(call: Call, { id }: { id: string }): Promise<void> {
  const person = requirePerson(call);
  await call.store.transaction(async (tx) => {
    if (!(await tx.sessions.remove(person.id, id))) throw notFound("session", id);
    await tx.audit.record(person, userAction({ id: person.id, email: person.name }, "sign_out", { sessionId: id }));
  });
}
