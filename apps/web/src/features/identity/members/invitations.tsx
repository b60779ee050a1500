"use client";

import type { InvitationView, NewInvitationView, Role } from "@airfield/domain";
import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { fieldError } from "@/api/errors.ts";
import { useTRPC } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { Input } from "@/components/controls.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { Field } from "@/components/field.tsx";
import { Notice } from "@/components/notice.tsx";
import { PagedList, paging } from "@/components/paged-list.tsx";
import { type Column, Table } from "@/components/table.tsx";
import { formatDate, RelativeTime } from "@/components/time.tsx";
import { useOrganization } from "@/features/shell/viewer.tsx";
import { RoleBadge, RoleField } from "../role-field.tsx";
import { SecretDialog } from "../secret-dialog.tsx";
import { TwoLines } from "../two-lines.tsx";

function InvitationLink({ invitation, onClose }: { invitation: NewInvitationView; onClose: () => void }): ReactNode {
  const { email, url, mail, expiresAt } = invitation;
  return (
    <SecretDialog
      title={mail === "sent" ? `Mailed to ${email}` : `Send this link to ${email}`}
      description={`The link works once, until ${formatDate(expiresAt)}. It is not shown again.`}
      secret={url}
      label="the link"
      onClose={onClose}
    >
      {mail === "failed" && <Notice tone="warning" title="The mail could not be sent, so pass the link on yourself." />}
    </SecretDialog>
  );
}

export function InviteDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { org, role: own } = useOrganization();
  const [email, setEmail] = useState("");
  const [role, setRole] = useState<Role>("member");
  const invite = useMutation(useTRPC().invitations.create.mutationOptions());
  if (invite.data) return <InvitationLink invitation={invite.data} onClose={onClose} />;
  return (
    <FormDialog
      title={`Invite someone to ${org}`}
      submitLabel="Create invitation"
      onClose={onClose}
      onSubmit={() => invite.mutate({ org, email, role })}
      busy={invite.isPending}
      error={invite.error}
      fields={["email"]}
      command={["invitation", "create", email || "EMAIL", "--role", role, "--org", org]}
    >
      <Field label="Email" error={fieldError(invite.error, "email")}>
        <Input
          type="email"
          required
          autoComplete="off"
          value={email}
          onChange={(event) => setEmail(event.target.value)}
        />
      </Field>
      <RoleField value={role} highest={own} onChange={setRole} />
    </FormDialog>
  );
}

function WithdrawDialog({ invitation, onClose }: { invitation: InvitationView; onClose: () => void }): ReactNode {
  const { org } = useOrganization();
  const revoke = useMutation(useTRPC().invitations.revoke.mutationOptions({ onSuccess: onClose }));
  return (
    <FormDialog
      danger
      title={`Revoke the invitation of ${invitation.email}?`}
      description="Its link stops working."
      submitLabel="Revoke invitation"
      onClose={onClose}
      onSubmit={() => revoke.mutate({ org, id: invitation.id })}
      busy={revoke.isPending}
      error={revoke.error}
      command={["invitation", "revoke", invitation.email, "--org", org]}
    />
  );
}

export function Invitations(): ReactNode {
  const { org, can } = useOrganization();
  const invitations = useInfiniteQuery(useTRPC().invitations.list.infiniteQueryOptions({ org }, paging));
  const [withdrawing, setWithdrawing] = useState<InvitationView>();
  const columns: Column<InvitationView>[] = [
    {
      header: "Email",
      cell: ({ email, invitedBy }) => <TwoLines first={email} second={`Invited by ${invitedBy}`} />,
    },
    { header: "Role", cell: ({ role }) => <RoleBadge role={role} /> },
    {
      header: "Expires",
      className: "text-muted",
      cell: ({ expiresAt }) => <RelativeTime time={expiresAt} />,
    },
    {
      header: "Actions",
      className: "w-px pl-0 text-right",
      cell: (invitation) =>
        can(invitation.role) && (
          <Button
            size="sm"
            aria-label={`Revoke the invitation of ${invitation.email}`}
            onClick={() => setWithdrawing(invitation)}
          >
            Revoke
          </Button>
        ),
    },
  ];
  return (
    <Card flush title="Open invitations" description="To replace a lost link, invite the same address again.">
      <PagedList query={invitations} empty={<p className="p-4 text-muted">Nobody is waiting to join.</p>}>
        {(items) => <Table label="Open invitations" rows={items} rowKey={({ id }) => id} columns={columns} />}
      </PagedList>
      {withdrawing && <WithdrawDialog invitation={withdrawing} onClose={() => setWithdrawing(undefined)} />}
    </Card>
  );
}
