"use client";

import { type KubeconfigRole, kubeconfigRole } from "@airfield/domain";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { useTRPC } from "@/api/trpc.ts";
import { Checkbox, Options, Select } from "@/components/controls.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { Field } from "@/components/field.tsx";
import { saveFile } from "@/components/save-file.ts";
import { formatTime } from "@/components/time.tsx";
import { useCluster } from "@/features/cluster-parts/cluster-context.ts";

const lifetimes = { "15m": "15 minutes", "1h": "1 hour", "8h": "8 hours", "24h": "24 hours" };

export function kubeconfigFileName(clusterName: string): string {
  return `${clusterName}.kubeconfig`;
}

export function KubeconfigDialog({ onClose }: { onClose: () => void }): ReactNode {
  const trpc = useTRPC();
  const { cluster, ref, can, command } = useCluster();
  const [role, setRole] = useState<KubeconfigRole>(can("member") ? "admin" : "viewer");
  const [ttl, setTtl] = useState("1h");
  const [exec, setExec] = useState(false);
  const issue = useMutation(
    trpc.clusters.kubeconfig.mutationOptions({
      // The answer holds a private key.
      gcTime: 0,
      onSuccess: ({ kubeconfig, expiresAt }) => {
        const fileName = kubeconfigFileName(cluster.name);
        saveFile(fileName, kubeconfig);
        const description = expiresAt ? `It works until ${formatTime(expiresAt)}.` : "It renews itself.";
        toast.success(`Downloaded ${fileName}`, { description });
        onClose();
      },
    }),
  );
  return (
    <FormDialog
      title="Download a kubeconfig"
      description="It is personal: the cluster sees your name and role. Do not share it."
      submitLabel="Download"
      onSubmit={() => issue.mutate({ ...ref, clusterId: cluster.id, role, ttl, exec })}
      onClose={onClose}
      busy={issue.isPending}
      error={issue.error}
      command={command("kubeconfig", "--role", role, "--ttl", ttl, ...(exec ? ["--exec"] : []))}
    >
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label="Role">
          <Select value={role} onChange={(event) => setRole(kubeconfigRole.parse(event.target.value))}>
            {can("member") && <option value="admin">Admin: full access</option>}
            <option value="viewer">Viewer: read only</option>
          </Select>
        </Field>
        <Field label={exec ? "Lifetime of each credential" : "Lifetime"}>
          <Select value={ttl} onChange={(event) => setTtl(event.target.value)}>
            <Options choices={lifetimes} />
          </Select>
        </Field>
      </div>
      <Checkbox
        label="Renew itself (exec form)"
        hint="The file holds no credential: kubectl asks the airfield CLI, which must be on your PATH and signed in."
        checked={exec}
        onChange={(event) => setExec(event.target.checked)}
      />
    </FormDialog>
  );
}
