"use client";

import { type DeletionView, orphanKindTitles } from "@airfield/domain";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { useTRPC, useTRPCClient } from "@/api/trpc.ts";
import { Badge } from "@/components/badge.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { ConfirmDialog } from "@/components/confirm-dialog.tsx";
import { Dialog } from "@/components/dialog.tsx";
import { QueryState } from "@/components/states.tsx";
import { RelativeTime } from "@/components/time.tsx";
import { counted, type Place, placeOf, ReasonField, reasonFlag, ScrollList } from "@/features/console/parts.tsx";

const whatFollows = "The reaper removes what is left as soon as it can be reached.";

function Leftovers({ deletions }: { deletions: readonly DeletionView[] }): ReactNode {
  const rows = deletions.flatMap(({ name: cluster, leftovers }) => leftovers.map((left) => ({ ...left, cluster })));
  if (rows.length === 0) return <p className="text-muted">Nothing would be left behind.</p>;
  return (
    <div className="space-y-1.5">
      <p className="font-medium text-[13px]">Left behind</p>
      <ScrollList label="Left behind">
        {rows.map((left) => (
          <li key={left.kind + left.name} className="flex flex-wrap items-center gap-x-3">
            <span className="sm:w-32">{orphanKindTitles[left.kind]}</span>
            <code className="wrap-anywhere text-xs">{left.name}</code>
            {left.retained && <Badge tone="info">Retained</Badge>}
            <span className="text-muted max-sm:w-full sm:ml-auto">
              {deletions.length > 1 && `${left.cluster} · `}
              {placeOf(left)}
            </span>
          </li>
        ))}
      </ScrollList>
    </div>
  );
}

function announce({ clusterIds, orphans }: { clusterIds: string[]; orphans: unknown[] }): void {
  toast.success(
    `${counted(clusterIds.length, "deletion")} ended, with ${counted(orphans.length, "orphan")} on record.`,
  );
}

export function OrphanDialog({ deletion, onClose }: { deletion: DeletionView; onClose: () => void }): ReactNode {
  const { id, name } = deletion;
  const [reason, setReason] = useState("");
  const orphan = useMutation(useTRPC().admin.deletions.orphan.mutationOptions({ onSuccess: announce }));
  return (
    <ConfirmDialog
      wide
      title={`Force-orphan ${name}`}
      description={`The cluster goes at once: its name and quota are freed and its keys are destroyed. ${whatFollows}`}
      expected={name}
      submitLabel="Force-orphan"
      onSubmit={() => orphan.mutate({ id, reason, confirm: name }, { onSuccess: onClose })}
      onClose={onClose}
      busy={orphan.isPending}
      error={orphan.error}
      fields={["reason"]}
      command={["admin", "deletion", "orphan", id, ...reasonFlag(reason)]}
    >
      <ReasonField value={reason} onChange={setReason} error={orphan.error} />
      <Leftovers deletions={[deletion]} />
    </ConfirmDialog>
  );
}

export function OrphanAllDialog(props: { place: Place; onClose: () => void }): ReactNode {
  const {
    place: { kind, id, name },
    onClose,
  } = props;
  const trpc = useTRPC();
  const [reason, setReason] = useState("");
  const deletions = useQuery(trpc.admin.deletions.list.queryOptions({ [kind]: id, limit: 500 }));
  const { orphanAll, orphanInRegion } = useTRPCClient().admin.deletions;
  const orphan = useMutation({
    mutationFn: (decision: { reason: string; confirm: string; clusterIds: string[] }) =>
      kind === "region"
        ? orphanInRegion.mutate({ region: id, ...decision })
        : orphanAll.mutate({ datastore: id, ...decision }),
    onSuccess: announce,
  });
  const clusterIds = deletions.data?.items.map((deletion) => deletion.id) ?? [];
  return (
    <ConfirmDialog
      wide
      title={`Force-orphan the deletions on ${name}`}
      description={`The clusters go at once: their names and quota are freed and their keys are destroyed. ${whatFollows}`}
      expected={name}
      submitLabel={`Force-orphan ${counted(clusterIds.length, "cluster")}`}
      disabled={clusterIds.length === 0}
      onSubmit={() => orphan.mutate({ reason, confirm: name, clusterIds }, { onSuccess: onClose })}
      onClose={onClose}
      busy={orphan.isPending}
      error={orphan.error}
      fields={["reason"]}
      command={["admin", "deletion", "orphan", `--${kind}`, name, ...reasonFlag(reason)]}
    >
      <ReasonField value={reason} onChange={setReason} error={orphan.error} />
      <QueryState query={deletions}>{({ items }) => <Leftovers deletions={items} />}</QueryState>
      {deletions.data?.nextCursor && <p className="text-muted">These are the first 500. Repeat this for the rest.</p>}
    </ConfirmDialog>
  );
}

export function AttemptsDialog({
  deletion: { id, name },
  onClose,
}: {
  deletion: DeletionView;
  onClose: () => void;
}): ReactNode {
  const deletion = useQuery(useTRPC().admin.deletions.get.queryOptions({ id }));
  return (
    <Dialog wide title={`Attempts to delete ${name}`} description="Newest first." onClose={onClose}>
      <QueryState query={deletion}>
        {({ history, steps }) => (
          <ScrollList label="Attempts">
            {history.map(({ number, at, step, message }) => (
              <li key={at}>
                <p className="flex justify-between gap-3">
                  <span className="font-medium">
                    {number}. {steps.find((candidate) => candidate.name === step)?.title ?? step}
                  </span>
                  <RelativeTime time={at} />
                </p>
                <p className="wrap-anywhere text-muted">{message}</p>
              </li>
            ))}
          </ScrollList>
        )}
      </QueryState>
      <CliHint command={["admin", "deletion", "get", id]} />
    </Dialog>
  );
}
