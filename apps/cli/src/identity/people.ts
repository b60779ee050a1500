import type { Role } from "@airfield/domain";
import { Argument, type Command, Option } from "commander";
import {
  confirm,
  connectToOrg,
  fetchPages,
  group,
  leaf,
  print,
  printList,
  progress,
  relativeTime,
  warn,
  withPaging,
  withYes,
} from "../frame/index.ts";

const roles: readonly Role[] = ["viewer", "member", "admin", "owner"];

function addMemberCommands(members: Command): void {
  withPaging(leaf(members, "list", "List members", ["airfield member list"])).action(
    async (_flags: object, command: Command) => {
      const { api, org } = await connectToOrg(command);
      await printList(
        command,
        await fetchPages(command, (page) => api.members.list.query({ org, ...page })),
        {
          Email: ({ email }) => email,
          Name: ({ name }) => name,
          Role: ({ role }) => role,
          Joined: ({ joinedAt }) => relativeTime(joinedAt),
        },
        "There are no more members.",
      );
    },
  );

  leaf(members, "set-role <email>", "Change a member's role", [
    "airfield member set-role developer@example.test viewer",
  ])
    .addArgument(new Argument("<role>", "the new role").choices(roles))
    .action(async (member: string, role: Role, _flags: object, command: Command) => {
      const { api, org } = await connectToOrg(command);
      const changed = await api.members.setRole.mutate({ org, member, role });
      await print(command, changed, () => `${changed.email} now has the ${role} role in ${org}.`);
    });

  withYes(
    leaf(members, "remove <email>", "Remove a member and end their kubeconfigs", [
      "airfield member remove developer@example.test --revoke-keys",
    ]),
  )
    .option("--revoke-keys", "also revoke the organisation's API keys that they created")
    .action(async (member: string, { revokeKeys }: { revokeKeys?: boolean }, command: Command) => {
      const { api, org } = await connectToOrg(command);
      await confirm(command, `Remove ${member} from ${org}?`);
      const removed = await api.members.remove.mutate({ org, member, revokeKeys });
      await print(
        command,
        removed,
        () => `Removed ${removed.email} from ${org}. Their kubeconfigs stop working within seconds.`,
      );
    });
}

function addInvitationCommands(invitations: Command): void {
  leaf(invitations, "create <email>", "Invite someone, and print their link", [
    "airfield invitation create developer@example.test --role viewer",
  ])
    .addOption(new Option("--role <role>", "their role").choices(roles).default("member"))
    .action(async (email: string, { role }: { role: Role }, command: Command) => {
      const { api, org } = await connectToOrg(command);
      const invitation = await api.invitations.create.mutate({ org, email, role });
      if (invitation.mail === "failed") warn("The mail could not be sent.");
      await print(command, invitation, () => {
        const lead = invitation.mail === "sent" ? "This link was mailed to" : "Send this link to";
        progress(`${lead} ${invitation.email}. It works once, and expires ${relativeTime(invitation.expiresAt)}.`);
        return invitation.url;
      });
    });

  withPaging(leaf(invitations, "list", "List open invitations", ["airfield invitation list"])).action(
    async (_flags: object, command: Command) => {
      const { api, org } = await connectToOrg(command);
      await printList(
        command,
        await fetchPages(command, (page) => api.invitations.list.query({ org, ...page })),
        {
          Email: ({ email }) => email,
          Role: ({ role }) => role,
          "Invited by": ({ invitedBy }) => invitedBy,
          Expires: ({ expiresAt }) => relativeTime(expiresAt),
        },
        "There are no open invitations. Make one with `airfield invitation create EMAIL`.",
      );
    },
  );

  leaf(invitations, "revoke <email-or-id>", "Withdraw an invitation", [
    "airfield invitation revoke developer@example.test",
  ]).action(async (id: string, _flags: object, command: Command) => {
    const { api, org } = await connectToOrg(command);
    const revoked = await api.invitations.revoke.mutate({ org, id });
    await print(command, revoked, () => `Withdrew the invitation of ${revoked.email}.`);
  });
}

export function addPeopleCommands(program: Command): void {
  addMemberCommands(group(program, "member", "Manage an organisation's members"));
  addInvitationCommands(group(program, "invitation", "Invite people to an organisation"));
}
