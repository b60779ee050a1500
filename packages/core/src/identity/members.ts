import type { MemberRecord, Membership, Repositories } from "@airfield/db";
import {
  conflict,
  type MemberView,
  mapPage,
  orNotFound,
  type Page,
  type PageInput,
  type Role,
  roleCovers,
} from "@airfield/domain";
import { memberAction } from "../audit-actions.ts";
import type { Call } from "../call.ts";
import { authorize, changeAccess, refuseAboveOwn } from "./authorize.ts";
import { revokeKeys, revokeKubeconfigs, withdrawInvitations } from "./revocation.ts";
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

export async function setMemberRole(
  call: Call,
  { org, member: ref, role }: MemberRef & { role: Role },
): Promise<MemberView> {
  const { member, requeued } = await changeAccess(call, org, "admin", async (tx, own) => {
    refuseAboveOwn(own.role, role, "give");
    const member = await findManageable(tx, own, ref);
    if (member.role === role) return { member, requeued: [] };
    await refuseLastOwner(tx, member);
    const { organizationId, user } = member;
    await tx.members.setRole(organizationId, user.id, role);
    await tx.audit.record(call.actor, memberAction(member, "set_role", { from: member.role, to: role }));
    // An open invitation is a way back in, so those that the new role could not make are withdrawn.
    const open = await tx.invitations.createdBy(organizationId, user.id);
    const beyond = open.filter((invitation) => !roleCovers(role, "admin") || !roleCovers(role, invitation.role));
    await withdrawInvitations(tx, call.actor, beyond);
    if (roleCovers(role, "member")) return { member, requeued: [] };
    return { member, requeued: await revokeKubeconfigs(tx, { actorId: user.id, organizationId, role: "admin" }) };
  });
  void call.jobs.enqueue("provision", ...requeued);
  return toMemberView({ ...member, role });
}

/** Anyone may leave; removing someone else takes an admin. */
export async function removeMember(call: Call, input: MemberRef & { revokeKeys: boolean }): Promise<MemberView> {
  const { actor } = call;
  const leaving = actor.kind === "user" && [actor.id, actor.name].includes(input.member.toLowerCase());
  const needed = leaving && !input.revokeKeys ? "viewer" : "admin";
  const { member, requeued } = await changeAccess(call, input.org, needed, async (tx, own) => {
    const member = await findManageable(tx, own, input.member);
    await refuseLastOwner(tx, member);
    const { organizationId, user } = member;
    await tx.members.remove(organizationId, user.id);
    await tx.audit.record(actor, memberAction(member, leaving ? "leave" : "remove", { role: member.role }));
    await withdrawInvitations(tx, actor, await tx.invitations.createdBy(organizationId, user.id));
    const keys = input.revokeKeys ? await tx.apiKeys.all({ organizationId, createdById: user.id }) : [];
    const requeued = await revokeKeys(tx, actor, keys);
    return { member, requeued: [...requeued, ...(await revokeKubeconfigs(tx, { actorId: user.id, organizationId }))] };
  });
  void call.jobs.enqueue("provision", ...requeued);
  return toMemberView(member);
}
