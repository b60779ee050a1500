"use client";

import type { CatalogueEntryView } from "@airfield/domain";
import { useMutation } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { useTRPC, useTRPCClient } from "@/api/trpc.ts";
import { ConfirmDialog } from "@/components/confirm-dialog.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { ContentSummary, choiceFlags, Review, submission } from "@/features/apply/preview/review.tsx";
import { usePreviewedAtOnce } from "@/features/apply/preview/use-previewed.ts";
import { cataloguePath } from "./entry-parts.tsx";

interface DialogProps {
  entry: CatalogueEntryView;
  onClose: () => void;
}

export function RollbackDialog({ entry, revision, onClose }: DialogProps & { revision: number }): ReactNode {
  const entries = useTRPCClient().admin.catalogue;
  const { name, title } = entry;
  const change = usePreviewedAtOnce({
    send: ({ replace }, previewing) => entries.rollback.mutate({ name, revision, replace, ...previewing }),
    onSaved: () => {
      toast.success(`Rolling ${title} back to revision ${revision}.`);
      onClose();
    },
  });
  return (
    <FormDialog
      wide
      title={`Roll ${title} back to revision ${revision}`}
      description="Its content and values become a new revision, in every cluster that has the entry."
      {...submission(change, "Roll back")}
      onClose={onClose}
      command={["admin", "catalogue", "rollback", name, String(revision), ...choiceFlags(change)]}
    >
      {change.preview && <ContentSummary after={change.preview} before={entry} />}
      <Review change={change} />
    </FormDialog>
  );
}

export function DeleteDialog({ entry: { name, title }, onClose }: DialogProps): ReactNode {
  const router = useRouter();
  const onSuccess = (): void => {
    toast.success(`Deleted ${title}.`);
    router.push(cataloguePath);
  };
  const deletion = useMutation(useTRPC().admin.catalogue.delete.mutationOptions({ onSuccess }));
  return (
    <ConfirmDialog
      danger
      focusConfirmation
      title={`Delete ${title}`}
      description="Clusters can no longer choose it, and its revisions go with it."
      expected={name}
      submitLabel="Delete entry"
      onSubmit={() => deletion.mutate({ name })}
      onClose={onClose}
      busy={deletion.isPending}
      error={deletion.error}
      command={["admin", "catalogue", "delete", name]}
    />
  );
}
