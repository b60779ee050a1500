"use client";

import type { OrphanView } from "@airfield/domain";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPC, useTRPCClient } from "@/api/trpc.ts";
import { ConfirmDialog } from "@/components/confirm-dialog.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { type Place, ReasonField, reasonFlag } from "@/features/console/parts.tsx";

type Target = { orphan: OrphanView } | Place;

export function WriteOffDialog({ target, onClose }: { target: Target; onClose: () => void }): ReactNode {
  const { orphans } = useTRPCClient().admin;
  const [reason, setReason] = useState("");
  const single = "orphan" in target;
  const writeOff = useMutation({
    mutationFn: (): Promise<unknown> =>
      single
        ? orphans.writeOff.mutate({ id: target.orphan.id, reason })
        : target.kind === "region"
          ? orphans.writeOffInRegion.mutate({ region: target.id, reason })
          : orphans.writeOffAll.mutate({ datastore: target.id, reason }),
    onSuccess: onClose,
  });
  const key = single && target.orphan.holdsKey ? " The key that decrypts it is destroyed." : "";
  return (
    <FormDialog
      danger
      title={single ? `Write off ${target.orphan.name}` : `Write off the open orphans on ${target.name}`}
      description={`Airfield stops trying, and leaves what is written off where it is.${key} The record is kept.`}
      submitLabel="Write off"
      onSubmit={() => writeOff.mutate()}
      onClose={onClose}
      busy={writeOff.isPending}
      error={writeOff.error}
      fields={["reason"]}
      command={[
        "admin",
        "orphan",
        "write-off",
        ...(single ? [target.orphan.id] : [`--${target.kind}`, target.name]),
        ...reasonFlag(reason),
      ]}
    >
      <ReasonField value={reason} onChange={setReason} error={writeOff.error} />
    </FormDialog>
  );
}

export function ReleaseDialog({ orphan, onClose }: { orphan: OrphanView; onClose: () => void }): ReactNode {
  const [reason, setReason] = useState("");
  const release = useMutation(useTRPC().admin.orphans.release.mutationOptions({ onSuccess: onClose }));
  const name = orphan.clusterName ?? orphan.name;
  return (
    <ConfirmDialog
      title={`Release the data of ${name}`}
      description="Its key is destroyed now, and the reaper purges the data. This cannot be undone."
      expected={name}
      submitLabel="Destroy the data"
      onSubmit={() => release.mutate({ id: orphan.id, reason })}
      onClose={onClose}
      busy={release.isPending}
      error={release.error}
      fields={["reason"]}
      command={["admin", "orphan", "release", orphan.id, ...reasonFlag(reason)]}
    >
      <ReasonField value={reason} onChange={setReason} error={release.error} />
    </ConfirmDialog>
  );
}
