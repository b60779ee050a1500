"use client";

import type { MemberView } from "@airfield/domain";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { useTRPC, useTRPCClient } from "@/api/trpc.ts";
import { useOrganization, useViewer } from "@/features/shell/viewer.tsx";
import { LossDialog } from "../loss-dialog.tsx";
import { RoleField } from "../role-field.tsx";

interface MemberDialogProps {
  member: MemberView;
  onClose: () => void;
}

export function ChangeRoleDialog({ member, onClose }: MemberDialogProps): ReactNode {
  const { org, role: own } = useOrganization();
  const { preview } = useTRPCClient().members;
  const [role, setRole] = useState(member.role);
  const change = useMutation(useTRPC().members.setRole.mutationOptions({ onSuccess: onClose }));
  return (
    <LossDialog
      title={`Change the role of ${member.email}`}
      submitLabel="Change role"
      onClose={onClose}
      preview={() => preview.query({ org, member: member.id, role })}
      onSubmit={(takeOver) => change.mutate({ org, member: member.id, role, takeOver })}
      busy={change.isPending}
      error={change.error}
      disabled={role === member.role}
      command={["member", "set-role", member.email, role, "--org", org]}
    >
      <RoleField value={role} highest={own} onChange={setRole} />
    </LossDialog>
  );
}

export function RemoveMemberDialog({ member, onClose }: MemberDialogProps): ReactNode {
  const { org } = useOrganization();
  const { preview } = useTRPCClient().members;
  const remove = useMutation(
    useTRPC().members.remove.mutationOptions({
      onSuccess: () => {
        toast.success(`Removed ${member.email}`);
        onClose();
      },
    }),
  );
  return (
    <LossDialog
      danger
      title={`Remove ${member.email}?`}
      description={`They lose access to ${org}, and what they made with it ends too.`}
      submitLabel="Remove member"
      onClose={onClose}
      preview={() => preview.query({ org, member: member.id })}
      onSubmit={(takeOver) => remove.mutate({ org, member: member.id, takeOver })}
      busy={remove.isPending}
      error={remove.error}
      command={["member", "remove", member.email, "--org", org]}
    />
  );
}

export function LeaveDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { org } = useOrganization();
  const { id, email } = useViewer();
  const { preview } = useTRPCClient().members;
  const leave = useMutation(useTRPC().members.remove.mutationOptions({ onSuccess: () => location.assign("/") }));
  return (
    <LossDialog
      danger
      title={`Leave ${org}?`}
      description="What you made with your access ends too. To come back you need a new invitation."
      submitLabel="Leave organisation"
      onClose={onClose}
      preview={() => preview.query({ org, member: id })}
      onSubmit={() => leave.mutate({ org, member: id })}
      busy={leave.isPending || leave.isSuccess}
      error={leave.error}
      command={["member", "remove", email ?? id, "--org", org]}
    />
  );
}
