"use client";

import { parseDuration } from "@airfield/domain";
import { useMutation, useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { ConfirmDialog } from "@/components/confirm-dialog.tsx";
import { Checkbox } from "@/components/controls.tsx";
import { Dialog, DialogActions } from "@/components/dialog.tsx";
import { durationWords } from "@/components/time-words.ts";
import { useCluster } from "./cluster-context.ts";
import { WithoutFinalBackup } from "./without-final-backup.tsx";

function BackupsFate({ keptSeconds, backUp }: { keptSeconds: number | undefined; backUp: boolean }): ReactNode {
  if (keptSeconds === 0) return "Its backups are deleted with it, so this cannot be undone.";
  const stay = `Its backups stay for ${keptSeconds === undefined ? "a time" : durationWords(keptSeconds)}`;
  if (!backUp) return <WithoutFinalBackup stay={`${stay}.`} />;
  return `It is backed up first. ${stay}, and until then it can be restored as a new cluster.`;
}

export function DeleteDialog({ onClose }: { onClose: () => void }): ReactNode {
  const trpc = useTRPC();
  const router = useRouter();
  const { cluster, ref, path, command, can } = useCluster();
  const keptSeconds = parseDuration(useQuery(trpc.platform.info.queryOptions()).data?.backupsKeptAfterDeletion ?? "");
  const [backUp, setBackUp] = useState(true);
  const remove = useMutation(trpc.clusters.delete.mutationOptions());
  const { deletion } = cluster.spec;

  if (deletion.protected) {
    return (
      <Dialog
        title={`${cluster.name} is protected`}
        description="Turn off its protection from deletion in the settings first."
        onClose={onClose}
      >
        <DialogActions>
          <Button asChild onClick={onClose}>
            <Link href={`${path}/settings#deletion`}>Go to the setting</Link>
          </Button>
        </DialogActions>
      </Dialog>
    );
  }
  const data =
    deletion.policy === "retain"
      ? "Its data stays in the datastore, as its deletion policy asks."
      : "Everything stored in it is purged and its keys are destroyed.";
  return (
    <ConfirmDialog
      title={`Delete ${cluster.name}`}
      description={`The control plane stops, and billing with it. ${data}`}
      expected={cluster.name}
      focusConfirmation
      submitLabel="Delete cluster"
      onSubmit={() =>
        // Given here, the callback is dropped if the cluster's page has gone by then.
        remove.mutate(
          { ...ref, backup: backUp },
          {
            onSuccess: () => {
              onClose();
              router.push(path);
            },
          },
        )
      }
      onClose={onClose}
      busy={remove.isPending}
      error={remove.error}
      command={command("delete", ...(backUp ? [] : ["--no-backup"]))}
    >
      <p className="text-muted">
        <BackupsFate keptSeconds={keptSeconds} backUp={backUp} />
      </p>
      {can("admin") && keptSeconds !== 0 && (
        <Checkbox label="Take a final backup" checked={backUp} onChange={(event) => setBackUp(event.target.checked)} />
      )}
    </ConfirmDialog>
  );
}
