"use client";

import type { BundleView } from "@airfield/domain";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { useTRPCClient } from "@/api/trpc.ts";
import { ConfirmDialog } from "@/components/confirm-dialog.tsx";
import { Checkbox } from "@/components/controls.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { useOrganization } from "@/features/shell/viewer.tsx";
import { ContentSummary, choiceFlags, Review, submission } from "./preview/review.tsx";
import { usePreviewedAtOnce } from "./preview/use-previewed.ts";

interface DialogProps {
  bundle: BundleView;
  onClose: () => void;
}

function announcing(message: string, onClose: () => void): () => void {
  return () => {
    toast.success(message);
    onClose();
  };
}

export function RollbackDialog({ bundle, revision, onClose }: DialogProps & { revision: number }): ReactNode {
  const { bundles } = useTRPCClient();
  const { org } = useOrganization();
  const { name } = bundle;
  const change = usePreviewedAtOnce({
    send: (choices, previewing) => bundles.rollback.mutate({ org, name, revision, ...choices, ...previewing }),
    onSaved: announcing(`Rolling bundle ${name} back to revision ${revision}.`, onClose),
  });
  return (
    <FormDialog
      wide
      title={`Roll ${name} back to revision ${revision}`}
      description="Its content and values become a new revision, which is applied with your rights."
      {...submission(change, "Roll back")}
      onClose={onClose}
      command={["bundle", "rollback", name, String(revision), ...choiceFlags(change), "--org", org]}
    >
      {change.preview && <ContentSummary after={change.preview} before={bundle} />}
      <Review change={change} />
    </FormDialog>
  );
}

/** Saves a bundle with the content that it has: to take it over, or to confirm a replacement. */
export function ReapplyDialog(props: { name: string; replace?: string[]; onClose: () => void }): ReactNode {
  const { name, replace, onClose } = props;
  const { bundles } = useTRPCClient();
  const { org } = useOrganization();
  const change = usePreviewedAtOnce({
    initial: replace && { replace },
    send: (choices, previewing) => bundles.update.mutate({ org, name, ...choices, ...previewing }),
    onSaved: announcing(`Applying bundle ${name}.`, onClose),
  });
  return (
    <FormDialog
      wide
      title={replace ? `Replace objects of ${name}` : `Take over bundle ${name}`}
      description="Its content stays as it is. You become its author, so it is applied with your rights."
      {...submission(change, replace ? "Replace and apply" : "Take over")}
      onClose={onClose}
      command={["bundle", "update", name, ...choiceFlags(change), "--org", org]}
    >
      <Review change={change} />
    </FormDialog>
  );
}

export function DeleteDialog({ bundle: { name }, onClose }: DialogProps): ReactNode {
  const { bundles } = useTRPCClient();
  const { org } = useOrganization();
  const change = usePreviewedAtOnce({
    send: ({ deleteClaims }, previewing) => bundles.delete.mutate({ org, name, deleteClaims, ...previewing }),
    onSaved: announcing(`Removing bundle ${name}.`, onClose),
  });
  return (
    <ConfirmDialog
      wide
      title={`Delete bundle ${name}`}
      description="The objects that it made are deleted from every cluster, and its revisions go with it."
      expected={name}
      {...submission(change, "Delete bundle")}
      danger
      onClose={onClose}
      command={["bundle", "delete", name, ...choiceFlags(change), "--org", org]}
    >
      <Review change={change} />
      <Checkbox
        label="Also delete its volume claims"
        hint="The data in them is lost for good. Otherwise they stay in the cluster."
        disabled={change.saving}
        checked={change.choices.deleteClaims ?? false}
        onChange={(event) => change.ask({ deleteClaims: event.target.checked })}
      />
    </ConfirmDialog>
  );
}
