"use client";

import { localRegionId } from "@airfield/domain";
import { useMutation } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { ConfirmDialog } from "@/components/confirm-dialog.tsx";
import { Dialog, DialogActions } from "@/components/dialog.tsx";
import { counted } from "@/features/console/parts.tsx";
import type { RegionDialogProps } from "./connection-dialogs.tsx";

export function RemoveRegionDialog({ region, onClose }: RegionDialogProps): ReactNode {
  const { id, name, state, healthy, clusters, orphans } = region;
  const [givenUp, setGivenUp] = useState(false);
  const router = useRouter();
  const remove = useMutation(
    useTRPC().admin.regions.remove.mutationOptions({
      onSuccess: (after) => (after.state === "removed" ? router.push("/admin/regions") : onClose()),
    }),
  );
  const lost = clusters + orphans > 0 && state !== "lost";
  const usage = `It holds ${counted(clusters, "cluster")} and ${counted(orphans, "orphan")}.`;
  if (clusters + orphans > 0 && (state === "lost" || (healthy && !givenUp))) {
    const remedy = "It can be removed once its clusters are deleted, and its orphans reaped or written off.";
    return (
      <Dialog title={`${name} is in use`} description={`${usage} ${remedy}`} onClose={onClose}>
        <DialogActions>
          {lost && (
            <Button variant="ghost" className="mr-auto" onClick={() => setGivenUp(true)}>
              It is gone for good
            </Button>
          )}
          <Button onClick={onClose}>Cancel</Button>
        </DialogActions>
      </Dialog>
    );
  }
  const removal =
    id === localRegionId
      ? "No cluster is made on this machine any more. To put it back, add a region named local."
      : "Airfield destroys the credentials that it holds for it. Nothing in the region is touched.";
  return (
    <ConfirmDialog
      title={lost ? `${name} is in use` : `Remove ${name}`}
      description={
        lost
          ? `${usage} If it is gone for good, declare it lost: it takes no clusters, and deletions stop waiting for it and put what they leave on record.`
          : removal
      }
      expected={name}
      submitLabel={lost ? "Declare it lost" : "Remove region"}
      onSubmit={() => remove.mutate({ region: id, lost })}
      onClose={onClose}
      busy={remove.isPending}
      error={remove.error}
      command={["admin", "region", "remove", name, ...(lost ? ["--lost"] : [])]}
    />
  );
}
