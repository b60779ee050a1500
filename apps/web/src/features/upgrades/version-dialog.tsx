"use client";

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Checkbox } from "@/components/controls.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { useCluster } from "@/features/cluster-parts/cluster-context.ts";

interface VersionDialogProps {
  version: string;
  title: string;
  description: string;
  needsForce?: boolean;
  onClose: () => void;
}

export function VersionDialog({ version, needsForce = false, onClose, ...texts }: VersionDialogProps): ReactNode {
  const { ref, command, store } = useCluster();
  const [force, setForce] = useState(false);
  const update = useMutation(
    useTRPC().clusters.update.mutationOptions({
      onSuccess: (updated) => {
        store(updated);
        onClose();
      },
    }),
  );
  return (
    <FormDialog
      {...texts}
      submitLabel={force ? "Upgrade anyway" : `Use ${version}`}
      danger={force}
      disabled={needsForce && !force}
      onSubmit={() => update.mutate({ ...ref, spec: { version }, force })}
      onClose={onClose}
      busy={update.isPending}
      error={update.error}
      command={command("upgrade", "--version", version, ...(force ? ["--force"] : []))}
    >
      {needsForce && (
        <Checkbox
          label="Upgrade in spite of the warnings"
          hint="The audit log records what you overrode."
          checked={force}
          onChange={(event) => setForce(event.target.checked)}
        />
      )}
    </FormDialog>
  );
}
