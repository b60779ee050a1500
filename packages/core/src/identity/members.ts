import type { MemberRecord, Membership, Repositories } from "@airfield/db";
import {
  conflict,
  type MemberView,
  mapPage,
  orNotFound,
  type Page,
  type PageInput,
  type RevocationPreview,
  type Role,
} from "@airfield/domain";
import { memberAction } from "../audit-actions.ts";
import type { Call } from "../call.ts";
import { authorize, changeAccess, refuseAboveOwn } from "./authorize.ts";
import { lossOfMember, previewLoss } from "./losses.ts";
import { revoke } from "./revocation.ts";
import { toMemberView } from "./views.ts";

interface MemberRef {
  org: string;
  /** The person's id or email address. */
  member: string;
}

async function findManageable(tx: Repositories, own: Membership, idOrEmail: string): Promise<MemberRecord> {
  const member = orNotFound(await tx.members.find(own.organization.id, idOrEmail), "member", idOrEmail);
  refuseAboveOwn(own.role, member.role, "change someone who has");
  return member;
}

async function refuseLastOwner(tx: Repositories, { organizationId, role, user }: MemberRecord): Promise<void> {
  if (role !== "owner" || (await tx.members.countOwners(organizationId)) > 1) return;
  throw conflict(`${user.email} is the only owner. Make someone else an owner first.`);
}

export async function listMembers(call: Call, input: PageInput & { org: string }): Promise<Page<MemberView>> {
  const { organization } = await authorize(call, input.org, "viewer");
  return mapPage(await call.store.members.list(organization.id, input), toMemberView);
}

function isSelf({ actor }: Call, member: string): boolean {
  return actor.kind === "user" && [actor.id, actor.name].includes(member.toLowerCase());
}

/** What ends if the member is given `role`, or without one is removed. */
export async function previewMemberChange(call: Call, input: MemberRef & { role?: Role }): Promise<RevocationPreview> {
  const { store, actor } = call;
  const own = await authorize(call, input.org, isSelf(call, input.member) ? "viewer" : "admin");
  const member = await findManageable(store, own, input.member);
  return previewLoss(store, await lossOfMember(store, actor, member, input.role));
}

export async function setMemberRole(
  call: Call,
  { org, member: ref, role, takeOver }: MemberRef & { role: Role; takeOver: string[] },
): Promise<MemberView> {
  const { member, requeued } = await changeAccess(call, org, "admin", async (tx, own) => {
    refuseAboveOwn(own.role, role, "give");
    const member = await findManageable(tx, own, ref);
    if (member.role === role) return { member, requeued: [] };
    await refuseLastOwner(tx, member);
    const { organizationId, user } = member;
    await tx.members.setRole(organizationId, user.id, role);
    await tx.audit.record(call.actor, memberAction(member, "set_role", { from: member.role, to: role }));
    const loss = await lossOfMember(tx, call.actor, member, role);
    return { member, requeued: await revoke(tx, call.actor, loss, takeOver) };
  });
  void call.jobs.enqueue("provision", ...requeued);
  return toMemberView({ ...member, role });
}

/** Anyone may leave; removing someone else takes an admin. */
export async function removeMember(
  call: Call,
  input: MemberRef & { revokeKeys: boolean; takeOver: string[] },
): Promise<MemberView> {
  const { actor } = call;
  const leaving = isSelf(call, input.member);
  const needed = leaving ? "viewer" : "admin";
  const { member, requeued } = await changeAccess(call, input.org, needed, async (tx, own) => {
    const member = await findManageable(tx, own, input.member);
    await refuseLastOwner(tx, member);
    const { organizationId, user } = member;
    await tx.members.remove(organizationId, user.id);
    await tx.audit.record(actor, memberAction(member, leaving ? "leave" : "remove", { role: member.role }));
    const loss = await lossOfMember(tx, actor, member, undefined);
    const keys = input.revokeKeys ? [] : loss.items.filter(({ kind, madeWith }) => kind === "apiKey" && !madeWith);
    return { member, requeued: await revoke(tx, actor, loss, [...input.takeOver, ...keys.map(({ id }) => id)]) };
  });
  void call.jobs.enqueue("provision", ...requeued);
  return toMemberView(member);
}
