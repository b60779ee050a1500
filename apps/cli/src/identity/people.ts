import type { Role } from "@airfield/domain";
import { Argument, type Command, Option } from "commander";
import {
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
} from "../frame/index.ts";
import { endAccess, withRevocationWait } from "./revocations.ts";
import { confirmLoss, type TakeOverFlags, withTakeOver } from "./take-over.ts";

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

  withTakeOver(
    withRevocationWait(
      leaf(members, "set-role <email>", "Change a member's role, and end what the new role could not make", [
        "airfield member set-role developer@example.test viewer",
      ]),
    ),
  )
    .addArgument(new Argument("<role>", "the new role").choices(roles))
    .action(async (member: string, role: Role, { takeOver }: TakeOverFlags, command: Command) => {
      const { api, org } = await connectToOrg(command);
      const preview = await api.members.preview.query({ org, member, role });
      const question =
        preview.items.length + preview.bundles.length > 0 ? `Give ${member} the ${role} role?` : undefined;
      if (!(await confirmLoss(command, preview, question))) return;
      const changed = await endAccess(command, { api, org }, () =>
        api.members.setRole.mutate({ org, member, role, takeOver }),
      );
      await print(command, changed, () => `${changed.email} now has the ${role} role in ${org}.`);
    });

  withTakeOver(
    withRevocationWait(
      leaf(members, "remove <email>", "Remove a member, and end what they made", [
        "airfield member remove developer@example.test",
        "airfield member remove developer@example.test --take-over all",
      ]),
    ),
  )
    .addOption(new Option("--revoke-keys", "take nothing over, which is the default").conflicts("takeOver"))
    .action(async (member: string, { takeOver }: TakeOverFlags, command: Command) => {
      const { api, org } = await connectToOrg(command);
      const preview = await api.members.preview.query({ org, member });
      if (!(await confirmLoss(command, preview, `Remove ${member} from ${org}?`))) return;
      const removed = await endAccess(command, { api, org }, () =>
        api.members.remove.mutate({ org, member, takeOver }),
      );
      await print(command, removed, () => `Removed ${removed.email} from ${org}.`);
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
        const lead =
          invitation.mail === "sent" ? "A link was mailed. You can also send this one to" : "Send this link to";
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
