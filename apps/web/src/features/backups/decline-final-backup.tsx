"use client";

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { ConfirmDialog } from "@/components/confirm-dialog.tsx";
import { useCluster } from "@/features/cluster-parts/cluster-context.ts";
import { WithoutFinalBackup } from "@/features/cluster-parts/without-final-backup.tsx";
import { useOrganization } from "@/features/shell/viewer.tsx";

/** For a deletion whose backup keeps failing. */
export function DeclineFinalBackup(): ReactNode {
  const { cluster, ref, command } = useCluster();
  const { can } = useOrganization();
  const [open, setOpen] = useState(false);
  const decline = useMutation(useTRPC().clusters.delete.mutationOptions({ onSuccess: () => setOpen(false) }));
  const failing = cluster.status.conditions.some(({ type, reason }) => type === "Deleted" && reason === "BackupFailed");
  return (
    <>
      {failing && can("admin") && (
        <Button size="sm" onClick={() => setOpen(true)}>
          Go on without it
        </Button>
      )}
      {open && (
        <ConfirmDialog
          title={`Delete ${ref.name} without a final backup`}
          description={<WithoutFinalBackup />}
          expected={ref.name}
          submitLabel="Delete cluster"
          onSubmit={() => decline.mutate({ ...ref, backup: false })}
          onClose={() => setOpen(false)}
          busy={decline.isPending}
          error={decline.error}
          command={command("delete", "--no-backup")}
        />
      )}
    </>
  );
}
