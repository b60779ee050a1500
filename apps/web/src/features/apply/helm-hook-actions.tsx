"use client";

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { useTRPC } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { useOrganization } from "@/features/shell/viewer.tsx";
import { bundleOfSet } from "./object-results.tsx";

interface HelmHookActionsProps {
  cluster: string;
  set: string;
  failed: boolean;
}

function HookDialog(props: HelmHookActionsProps & { skip: boolean; onClose(): void }): ReactNode {
  const { cluster, set, skip, onClose } = props;
  const { org } = useOrganization();
  const skipHelmHook = skip ? (bundleOfSet(set) ?? set) : undefined;
  const sync = useMutation(
    useTRPC().clusters.sync.mutationOptions({
      onSuccess: () => {
        toast.success(skip ? "Going on without the Helm hook." : "Running the Helm hook again.");
        onClose();
      },
    }),
  );
  return (
    <FormDialog
      danger={skip}
      title={skip ? `Skip the Helm hook in ${cluster}?` : `Run the Helm hook again in ${cluster}?`}
      description={
        skip
          ? "The rest goes on as if it had succeeded. What it was meant to do, such as a migration or a backup, stays undone."
          : "Every other Helm hook that has failed in this cluster runs again too."
      }
      submitLabel={skip ? "Skip the hook" : "Run again"}
      onSubmit={() => sync.mutate({ org, name: cluster, skipHelmHook })}
      onClose={onClose}
      busy={sync.isPending}
      error={sync.error}
      command={["cluster", "sync", cluster, ...(skipHelmHook ? ["--skip-hook", skipHelmHook] : []), "--org", org]}
    />
  );
}

/** The ways past a Helm hook that holds up a set. */
export function HelmHookActions(props: HelmHookActionsProps): ReactNode {
  const { can } = useOrganization();
  const [dialog, setDialog] = useState<"retry" | "skip">();
  if (!can("member")) return null;
  return (
    <>
      {props.failed && (
        <Button size="sm" className="relative" onClick={() => setDialog("retry")}>
          Run the hook again…
        </Button>
      )}
      <Button size="sm" className="relative" onClick={() => setDialog("skip")}>
        Skip the hook…
      </Button>
      {dialog && <HookDialog {...props} skip={dialog === "skip"} onClose={() => setDialog(undefined)} />}
    </>
  );
}
