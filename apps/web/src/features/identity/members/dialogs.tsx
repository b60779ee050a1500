"use client";

import { type MemberView, roleCovers } from "@airfield/domain";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { useTRPC } from "@/api/trpc.ts";
import { Checkbox } from "@/components/controls.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { Notice } from "@/components/notice.tsx";
import { useOrganization, useViewer } from "@/features/shell/viewer.tsx";
import { RoleField } from "../role-field.tsx";

interface MemberDialogProps {
  member: MemberView;
  onClose: () => void;
}

export function ChangeRoleDialog({ member, onClose }: MemberDialogProps): ReactNode {
  const { org, role: own } = useOrganization();
  const [role, setRole] = useState(member.role);
  const change = useMutation(useTRPC().members.setRole.mutationOptions({ onSuccess: onClose }));
  return (
    <FormDialog
      title={`Change the role of ${member.email}`}
      submitLabel="Change role"
      onClose={onClose}
      onSubmit={() => change.mutate({ org, member: member.id, role })}
      busy={change.isPending}
      error={change.error}
      disabled={role === member.role}
      command={["member", "set-role", member.email, role, "--org", org]}
    >
      <RoleField value={role} highest={own} onChange={setRole} />
      {roleCovers(member.role, "member") && !roleCovers(role, "member") && (
        <Notice tone="warning" title="Their admin kubeconfigs stop working within seconds." />
      )}
    </FormDialog>
  );
}

export function RemoveMemberDialog({ member, onClose }: MemberDialogProps): ReactNode {
  const { org } = useOrganization();
  const [revokeKeys, setRevokeKeys] = useState(false);
  const remove = useMutation(
    useTRPC().members.remove.mutationOptions({
      onSuccess: () => {
        toast.success(`Removed ${member.email}`);
        onClose();
      },
    }),
  );
  return (
    <FormDialog
      danger
      title={`Remove ${member.email}?`}
      description={`They lose access to ${org}, and their kubeconfigs stop working within seconds. Credentials that they made inside a cluster, such as service account tokens, are not affected.`}
      submitLabel="Remove member"
      onClose={onClose}
      onSubmit={() => remove.mutate({ org, member: member.id, revokeKeys })}
      busy={remove.isPending}
      error={remove.error}
      command={["member", "remove", member.email, ...(revokeKeys ? ["--revoke-keys"] : []), "--org", org]}
    >
      <Checkbox
        label="Also revoke the API keys they created"
        hint="They may still know the tokens. Whatever uses those keys stops working."
        checked={revokeKeys}
        onChange={(event) => setRevokeKeys(event.target.checked)}
      />
    </FormDialog>
  );
}

export function LeaveDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { org } = useOrganization();
  const { id, email } = useViewer();
  const leave = useMutation(useTRPC().members.remove.mutationOptions({ onSuccess: () => location.assign("/") }));
  return (
    <FormDialog
      danger
      title={`Leave ${org}?`}
      description="Your kubeconfigs for its clusters stop working. To come back you need a new invitation."
      submitLabel="Leave organisation"
      onClose={onClose}
      onSubmit={() => leave.mutate({ org, member: id })}
      busy={leave.isPending || leave.isSuccess}
      error={leave.error}
      command={["member", "remove", email ?? id, "--org", org]}
    />
  );
}
