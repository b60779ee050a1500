"use client";

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/button.tsx";
import { ConfirmDialog } from "@/components/confirm-dialog.tsx";

interface GiveUpWritesProps {
  clusterName: string;
  /** The datastore that is lost. */
  datastore: string | null;
  command: string[];
  cancel: () => Promise<unknown>;
}

/** The decision that a move or restore waits for when its copy is lost. */
export function GiveUpWrites({ clusterName, datastore, command, cancel }: GiveUpWritesProps): ReactNode {
  const [open, setOpen] = useState(false);
  const goBack = useMutation({ mutationFn: cancel, onSuccess: () => setOpen(false) });
  return (
    <>
      <Button size="sm" aria-label={`Go back with ${clusterName}`} onClick={() => setOpen(true)}>
        Go back
      </Button>
      {open && (
        <ConfirmDialog
          title={`Go back with ${clusterName}`}
          description={`It returns to the data that it had before the switch. Whatever was written to ${datastore} since is lost, even if that datastore returns.`}
          expected={clusterName}
          submitLabel="Give up the writes"
          onSubmit={() => goBack.mutate()}
          onClose={() => setOpen(false)}
          busy={goBack.isPending}
          error={goBack.error}
          command={[...command, "--give-up-writes"]}
        />
      )}
    </>
  );
}
