"use client";

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { ConfirmDialog } from "@/components/confirm-dialog.tsx";
import { Details } from "@/components/details.tsx";
import { Notice } from "@/components/notice.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { RelativeTime } from "@/components/time.tsx";
import { useOrganization, useViewer } from "@/features/shell/viewer.tsx";
import { LeaveDialog } from "./members/dialogs.tsx";
import { RoleBadge } from "./role-field.tsx";

function DeleteDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { org } = useOrganization();
  const remove = useMutation(useTRPC().orgs.delete.mutationOptions({ onSuccess: () => location.assign("/") }));
  return (
    <ConfirmDialog
      title={`Delete ${org}?`}
      description="Every cluster in it is deleted with its data. Members lose access, and API keys stop working. This cannot be undone."
      expected={org}
      submitLabel="Delete organisation"
      onClose={onClose}
      onSubmit={() => remove.mutate({ org })}
      busy={remove.isPending || remove.isSuccess}
      error={remove.error}
      command={["org", "delete", org]}
    />
  );
}

export function OrganizationSettings(): ReactNode {
  const { org, role, can } = useOrganization();
  const organization = useViewer().organizations.find(({ name }) => name === org);
  const [dialog, setDialog] = useState<ReactNode>(null);
  const close = (): void => setDialog(null);
  if (organization === undefined) return null;
  return (
    <>
      <PageHeader title="Settings" />
      {organization.deleting && (
        <Notice tone="warning" title={`${org} is being deleted`}>
          It goes with its last cluster.
        </Notice>
      )}
      <Card title="Organisation">
        <Details
          items={[
            ["Name", org],
            ["Id", <code key="id">{organization.id}</code>],
            ["Your role", <RoleBadge key="role" role={role} />],
            ["Created", <RelativeTime key="created" time={organization.createdAt} />],
          ]}
        />
      </Card>
      <Card
        title="Leave this organisation"
        description="You lose access to its clusters. Its last owner cannot leave."
        className="[&>header]:border-b-0"
        actions={<Button onClick={() => setDialog(<LeaveDialog onClose={close} />)}>Leave</Button>}
      />
      {can("owner") && !organization.deleting && (
        <Card
          title="Delete this organisation"
          description="All its clusters and their data go with it."
          className="border-danger/30 [&>header]:border-b-0"
          actions={
            <Button variant="danger" onClick={() => setDialog(<DeleteDialog onClose={close} />)}>
              Delete
            </Button>
          }
        />
      )}
      {dialog}
    </>
  );
}
