"use client";

import type { MemberView } from "@airfield/domain";
import { useInfiniteQuery } from "@tanstack/react-query";
import { Ellipsis, UserPlus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { Menu, MenuItem } from "@/components/menu.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { PagedList, paging } from "@/components/paged-list.tsx";
import { type Column, Table } from "@/components/table.tsx";
import { RelativeTime } from "@/components/time.tsx";
import { useOrganization, useViewer } from "@/features/shell/viewer.tsx";
import { RoleBadge } from "../role-field.tsx";
import { TwoLines } from "../two-lines.tsx";
import { ChangeRoleDialog, LeaveDialog, RemoveMemberDialog } from "./dialogs.tsx";
import { Invitations, InviteDialog } from "./invitations.tsx";

export function Members(): ReactNode {
  const { org, can } = useOrganization();
  const viewer = useViewer();
  const members = useInfiniteQuery(useTRPC().members.list.infiniteQueryOptions({ org }, paging));
  const [dialog, setDialog] = useState<ReactNode>(null);
  const close = (): void => setDialog(null);

  const actions = (member: MemberView): ReactNode => (
    <Menu
      trigger={
        <Button variant="ghost" size="icon" aria-label={`Actions for ${member.email}`}>
          <Ellipsis />
        </Button>
      }
    >
      <MenuItem onSelect={() => setDialog(<ChangeRoleDialog member={member} onClose={close} />)}>Change role</MenuItem>
      {member.id === viewer.id ? (
        <MenuItem danger onSelect={() => setDialog(<LeaveDialog onClose={close} />)}>
          Leave
        </MenuItem>
      ) : (
        <MenuItem danger onSelect={() => setDialog(<RemoveMemberDialog member={member} onClose={close} />)}>
          Remove
        </MenuItem>
      )}
    </Menu>
  );
  const columns: Column<MemberView>[] = [
    {
      header: "Person",
      cell: ({ id, name, email }) => <TwoLines first={id === viewer.id ? `${name} (you)` : name} second={email} />,
    },
    { header: "Role", cell: ({ role }) => <RoleBadge role={role} /> },
    { header: "Joined", className: "text-muted", cell: ({ joinedAt }) => <RelativeTime time={joinedAt} /> },
  ];
  if (can("admin")) {
    columns.push({
      header: "Actions",
      className: "w-px pl-0 text-right",
      cell: (member) => can(member.role) && actions(member),
    });
  }

  return (
    <>
      <PageHeader
        title="Members"
        description="Who is in this organisation, and what they may do."
        actions={
          can("admin") && (
            <Button variant="primary" onClick={() => setDialog(<InviteDialog onClose={close} />)}>
              <UserPlus /> Invite
            </Button>
          )
        }
      />
      <Card flush footer={<CliHint command={["member", "list", "--org", org]} />}>
        <PagedList query={members} empty={null}>
          {(items) => <Table label="Members" rows={items} rowKey={({ id }) => id} columns={columns} />}
        </PagedList>
      </Card>
      {can("admin") && <Invitations />}
      {dialog}
    </>
  );
}
