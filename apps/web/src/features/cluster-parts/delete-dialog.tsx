"use client";

import { parseDuration } from "@airfield/domain";
import { useMutation, useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { ConfirmDialog } from "@/components/confirm-dialog.tsx";
import { Dialog, DialogActions } from "@/components/dialog.tsx";
import { durationWords } from "@/components/time-words.ts";
import { useCluster } from "./cluster-context.ts";

function BackupsFate(): ReactNode {
  const trpc = useTRPC();
  const { org, name } = useCluster().ref;
  const kept = useQuery(trpc.platform.info.queryOptions()).data?.backupsKeptAfterDeletion;
  const backups = useQuery(trpc.backups.list.queryOptions({ org, cluster: name, limit: 1 })).data?.items;
  if (backups?.length === 0) return "It has no backup to restore it from.";
  const seconds = parseDuration(kept ?? "");
  if (seconds === 0) return "Its backups are deleted with it.";
  const time = seconds === undefined ? "a time" : durationWords(seconds);
  return `Its backups stay for ${time}, under Backups. Until then each can be restored as a new cluster.`;
}

export function DeleteDialog({ onClose }: { onClose: () => void }): ReactNode {
  const trpc = useTRPC();
  const router = useRouter();
  const { cluster, ref, path, command } = useCluster();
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
      description={`The control plane stops, and billing with it. ${data} This cannot be undone.`}
      expected={cluster.name}
      submitLabel="Delete cluster"
      onSubmit={() =>
        // Given here, the callback is dropped if the cluster's page has gone by then.
        remove.mutate(ref, {
          onSuccess: () => {
            onClose();
            router.push(path);
          },
        })
      }
      onClose={onClose}
      busy={remove.isPending}
      error={remove.error}
      command={command("delete")}
    >
      <p className="text-muted">
        <BackupsFate />
      </p>
    </ConfirmDialog>
  );
}
