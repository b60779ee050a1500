import type { AccessSource, ApiKeyRecord, DerivedAccessRecord, Maker, Repositories } from "@airfield/db";
import { type Actor, hookName, keptIds, type RevocationPreview, type Role, roleCovers } from "@airfield/domain";
import { keyIdOf, makerOf } from "./authorize.ts";

/** Access that ends, with all that it takes along. */
export interface Loss {
  /** Whose it is, for the audit log. */
  name: string;
  /** Each after the key that made it. */
  items: DerivedAccessRecord[];
  /** Who gets what is taken over; nobody, where the caller's own access ends. */
  heir: Maker | undefined;
  /** The key that is revoked. */
  key?: ApiKeyRecord;
  /** The caller's key, where it was made with the revoked one. It takes that one's place. */
  successor?: { item: DerivedAccessRecord; maker: Maker };
  /** The person or key that can no longer be a bundle's author, besides the keys among the items. */
  authorId?: string | undefined;
  /** Those who lose admin access to clusters. */
  admins: { ids: string[]; organizationIds: string[] };
}

async function madeWith(store: Repositories, source: AccessSource): Promise<DerivedAccessRecord[]> {
  const found = await store.derivedAccess.of(source);
  const ids = new Set(found.map(({ id }) => id));
  const items = found.map((item) => ({
    ...item,
    name: item.kind === "hook" ? hookName(item.name) : item.name,
    madeWith: item.madeWith !== null && ids.has(item.madeWith) ? item.madeWith : null,
  }));
  const byKey = Map.groupBy(items, (item) => item.madeWith);
  const under = (id: string | null): DerivedAccessRecord[] =>
    (byKey.get(id) ?? []).flatMap((item) => [item, ...under(item.id)]);
  return under(null);
}

function roleToMake({ kind, role }: DerivedAccessRecord): Role {
  if (kind === "kubeconfig") return role === "admin" ? "member" : "viewer";
  if (kind === "joinToken") return "member";
  return role === "owner" ? "owner" : "admin";
}

/** A member keeps only what the role that they are left with, if any, could make. */
export async function lossOfMember(
  store: Repositories,
  actor: Actor,
  { user, organizationId }: { user: { id: string; email: string }; organizationId: string },
  remaining: Role | undefined,
): Promise<Loss> {
  const covers = (needed: Role): boolean => remaining !== undefined && roleCovers(remaining, needed);
  // What a key made shares the key's fate.
  const items = (await madeWith(store, { userId: user.id, organizationId })).filter(
    (item) => !covers(item.madeWith === null ? roleToMake(item) : "admin"),
  );
  const callerLoses = actor.id === user.id || items.some(({ id }) => id === actor.id);
  const ids = covers("member") ? [] : [user.id, ...items.map(({ id }) => id)];
  const heir = callerLoses ? undefined : makerOf(actor);
  const authorId = covers("member") ? undefined : user.id;
  return { name: user.email, items, heir, authorId, admins: { ids, organizationIds: [organizationId] } };
}

async function organizationIdsOf(store: Repositories, userId: string): Promise<string[]> {
  return (await store.members.ofUser(userId)).map(({ organization }) => organization.id).sort();
}

/** With the person's own row, this keeps them and their keys from making anything until the transaction ends. */
export async function lockOrganizationsOf(tx: Repositories, userId: string): Promise<void> {
  for (const id of await organizationIdsOf(tx, userId)) await tx.organizations.lock(id);
}

export async function lossOfKey(store: Repositories, actor: Actor, key: ApiKeyRecord): Promise<Loss> {
  const made = await madeWith(store, { keyId: key.id });
  const { createdById, createdByName, createdWithId } = key;
  // Passing up, and never to nobody, a rotation leaves everything within reach of the person who began the line.
  const maker = { ...(key.userId === null ? { createdById, createdByName } : makerOf(actor)), createdWithId };
  const item = made.find(({ id }) => id === keyIdOf(actor));
  const kept = keptIds(made, item === undefined ? [] : [item.id]);
  return {
    name: key.name,
    items: made.filter(({ id }) => !kept.has(id)),
    heir: keyIdOf(actor) === key.id ? maker : makerOf(actor),
    key,
    authorId: key.id,
    successor: item && { item, maker },
    admins: {
      // The audit log does not say which of their tokens a person used.
      ids: [key.userId ?? key.id, ...made.map(({ id }) => id)],
      organizationIds: key.organizationId === null ? await organizationIdsOf(store, actor.id) : [key.organizationId],
    },
  };
}

/** All that an account has made, of which the person who proves its address may keep what they know. */
export async function lossOfAccount(store: Repositories, { id, email }: { id: string; email: string }): Promise<Loss> {
  const heir = { createdById: id, createdByName: email, createdWithId: null };
  const admins = { ids: [id], organizationIds: await organizationIdsOf(store, id) };
  return { name: email, items: await madeWith(store, { userId: id }), heir, admins };
}

export async function previewLoss(store: Repositories, loss: Loss): Promise<RevocationPreview> {
  const { items, heir, admins } = loss;
  const clusters = await store.derivedAccess.administeredClusters(admins.ids, admins.organizationIds);
  const authorIds = new Set([loss.authorId, ...items.map(({ id }) => id)]);
  const bundles = (await store.bundles.authorships(admins.organizationIds))
    .filter(({ authorId, hold }) => hold === null && authorIds.has(authorId))
    .map(({ org, name, authorId }) => ({ org, name, authorId }));
  return { items, mayTakeOver: heir !== undefined, clusters, bundles };
}
