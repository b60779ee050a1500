"use client";

import { useMutation } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { ConfirmDialog } from "@/components/confirm-dialog.tsx";
import { counted } from "@/features/console/parts.tsx";
import type { RegionDialogProps } from "./connection-dialogs.tsx";

export function RemoveRegionDialog({ region, onClose }: RegionDialogProps): ReactNode {
  const { id, name, state, clusters, orphans } = region;
  const router = useRouter();
  const remove = useMutation(
    useTRPC().admin.regions.remove.mutationOptions({
      onSuccess: (after) => (after.state === "removed" ? router.push("/admin/regions") : onClose()),
    }),
  );
  const lost = clusters + orphans > 0 && state !== "lost";
  const usage = `It holds ${counted(clusters, "cluster")} and ${counted(orphans, "orphan")}.`;
  return (
    <ConfirmDialog
      title={lost ? `${name} is in use` : `Remove ${name}`}
      description={
        lost
          ? `${usage} If it is gone for good, declare it lost: it takes no clusters, and deletions stop waiting for it and put what they leave on record.`
          : "Airfield destroys the credentials that it holds for it. Nothing in the region is touched."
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
