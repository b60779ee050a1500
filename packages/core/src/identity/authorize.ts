import type { Maker, Membership, Repositories } from "@airfield/db";
import {
  type Actor,
  AirfieldError,
  notFound,
  orNotFound,
  type Role,
  roleCovers,
  type UserActor,
} from "@airfield/domain";
import type { Call } from "../call.ts";
import { withHoldEvents } from "./bundle-holds.ts";

interface Asking {
  store: Repositories;
  actor: Actor;
}

export function keyIdOf(actor: Actor): string | undefined {
  if (actor.kind === "apiKey") return actor.id;
  return actor.kind === "user" && actor.credential?.kind === "key" ? actor.credential.id : undefined;
}

export function makerOf(actor: Actor): Maker {
  return { createdById: actor.id, createdByName: actor.name, createdWithId: keyIdOf(actor) ?? null };
}

/** Refuses an actor whose key or session has ended since the request began. Otherwise says when it will, if ever. */
export async function requireLiveCredential({ store, actor }: Asking): Promise<Date | null> {
  const keyId = keyIdOf(actor);
  if (keyId !== undefined) {
    const key = await store.apiKeys.findValid({ id: keyId });
    if (key === undefined) throw new AirfieldError("unauthenticated", "This token has expired or was revoked.");
    return key.expiresAt;
  }
  if (actor.kind !== "user" || actor.credential?.kind !== "session") return null;
  const endsAt = await store.sessions.validUntil(actor.credential.id);
  if (endsAt === undefined) throw new AirfieldError("unauthenticated", "This session has ended. Sign in again.");
  return endsAt;
}

/** Like `holdRights`, for what a person makes outside any organisation. Call it before locking any. */
export async function holdCredential(tx: Repositories, actor: Actor): Promise<void> {
  if (actor.kind === "user") await tx.users.lock(actor.id);
  await requireLiveCredential({ store: tx, actor });
}

async function membershipOf({ store, actor }: Asking, slug: string): Promise<Membership | undefined> {
  if (actor.kind === "user") return store.members.membership(actor.id, slug);
  const organization = await store.organizations.findBySlug(slug);
  if (organization === undefined) return undefined;
  if (actor.kind === "system") return { organization, role: "owner" };
  return actor.organizationId === organization.id ? { organization, role: actor.role } : undefined;
}

/** Reads the actor's present rights. To an outsider, operators included, the organisation does not exist. */
export async function authorize(call: Asking, slug: string, needed: Role): Promise<Membership> {
  await requireLiveCredential(call);
  const membership = orNotFound(await membershipOf(call, slug), "organisation", slug);
  if (membership.unconfirmed) {
    const remedy = `An owner of ${slug} has to confirm that you are still a member.`;
    throw new AirfieldError("forbidden", `This platform was restored from a backup. ${remedy}`);
  }
  if (!roleCovers(membership.role, needed)) {
    throw new AirfieldError("forbidden", `This needs the ${needed} role in ${slug}; yours is ${membership.role}.`);
  }
  return membership;
}

/**
 * Authorises, and keeps those rights until the transaction ends. A removal then either comes first and is seen,
 * or waits and sees what the transaction made. Call it after locking the organisation and before any cluster.
 */
export async function holdRights(tx: Repositories, actor: Actor, slug: string, needed: Role): Promise<Membership> {
  const keyId = keyIdOf(actor);
  if (keyId !== undefined) await tx.apiKeys.hold(keyId);
  if (actor.kind === "user") await tx.members.hold(actor.id, slug);
  return authorize({ store: tx, actor }, slug, needed);
}

/** Changes to who may do what take turns on the organisation's row, each judged by the rights that then hold. */
export async function changeAccess<Result>(
  call: Call,
  slug: string,
  needed: Role,
  change: (tx: Repositories, membership: Membership) => Promise<Result>,
): Promise<Result> {
  const { organization } = await authorize(call, slug, needed);
  return call.store.transaction(async (tx) => {
    if ((await tx.organizations.lock(organization.id)) === undefined) throw notFound("organisation", slug);
    const membership = await holdRights(tx, call.actor, slug, needed);
    return withHoldEvents(tx, [organization.id], () => change(tx, membership));
  });
}

export function requireOperator({ actor }: { actor: Actor }): void {
  if (actor.kind === "system" || (actor.kind === "user" && actor.operator)) return;
  throw new AirfieldError("forbidden", "Only an operator of this platform may do that.");
}

export function requirePerson({ actor }: { actor: Actor }): UserActor {
  if (actor.kind === "user") return actor;
  throw new AirfieldError("forbidden", "An organisation's API key cannot do that. Sign in, or use a personal token.");
}

export function refuseAboveOwn(held: Role, role: Role, verb: string): void {
  if (roleCovers(held, role)) return;
  throw new AirfieldError("forbidden", `Your role is ${held}, so you cannot ${verb} the ${role} role.`);
}

/** Nothing that a key obtains may outlive the key. */
export function cappedByKey<Wanted extends Date | null>(actor: Actor, wanted: Wanted): Wanted | Date {
  const limit = actor.kind !== "system" && actor.credential?.kind === "key" ? actor.credential.expiresAt : null;
  return limit !== null && (wanted === null || wanted > limit) ? limit : wanted;
}
