"use client";

import type { DatastoreTenant, DatastoreView } from "@airfield/domain";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { fieldError } from "@/api/errors.ts";
import { useTRPC } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { Input, Select } from "@/components/controls.tsx";
import { Dialog, FormDialog, type FormDialogProps } from "@/components/dialog.tsx";
import { Field } from "@/components/field.tsx";
import { counted, ScrollList } from "@/features/console/parts.tsx";

type Source = Pick<DatastoreView, "id" | "name">;

interface DestinationDialogProps extends Omit<FormDialogProps, "onSubmit" | "command"> {
  from: Source;
  command: string[];
  onSubmit: (options: { to?: string; maxRevisionGap?: number }) => void;
}

function DestinationDialog({ from, command, onSubmit, ...dialog }: DestinationDialogProps): ReactNode {
  const stores = useQuery(useTRPC().admin.datastores.list.queryOptions()).data?.items ?? [];
  const [to, setTo] = useState("");
  const [gap, setGap] = useState("");
  return (
    <FormDialog
      {...dialog}
      fields={["to", "maxRevisionGap"]}
      onSubmit={() => onSubmit({ to: to || undefined, maxRevisionGap: gap ? Number(gap) : undefined })}
      command={[...command, ...(to ? ["--to", to] : []), ...(gap ? ["--max-revision-gap", gap] : [])]}
    >
      <Field label="To" error={fieldError(dialog.error, "to")}>
        <Select value={to} onChange={(event) => setTo(event.target.value)}>
          <option value="">The emptiest datastore that fits</option>
          {stores
            .filter(({ id }) => id !== from.id)
            .map(({ id, name, closedBecause }) => (
              <option key={id} value={name} disabled={closedBecause !== null}>
                {closedBecause === null ? name : `${name} (takes no clusters)`}
              </option>
            ))}
        </Select>
      </Field>
      <Field
        label="Largest revision gap"
        hint="Rarely needed. The target first catches up with the source's revision, by one write for each."
        error={fieldError(dialog.error, "maxRevisionGap")}
      >
        <Input
          type="number"
          min={1}
          placeholder="The platform's limit"
          value={gap}
          onChange={(event) => setGap(event.target.value)}
        />
      </Field>
    </FormDialog>
  );
}

export function MoveButton({ tenant, from }: { tenant: DatastoreTenant; from: Source }): ReactNode {
  const [open, setOpen] = useState(false);
  const move = useMutation(useTRPC().admin.moves.start.mutationOptions({ onSuccess: () => setOpen(false) }));
  const reference = `${tenant.org}/${tenant.clusterName}`;
  function close(): void {
    setOpen(false);
    move.reset();
  }
  return (
    <>
      <Button size="sm" aria-label={`Move ${reference}`} disabled={tenant.deleting} onClick={() => setOpen(true)}>
        Move
      </Button>
      {open && (
        <DestinationDialog
          title={`Move ${reference}`}
          description="Its writes pause while the data is copied and verified. Then its control plane restarts."
          submitLabel="Move cluster"
          from={from}
          onSubmit={(options) => move.mutate({ cluster: tenant.clusterId, ...options })}
          onClose={close}
          busy={move.isPending}
          error={move.error}
          command={["admin", "move", "start", reference]}
        />
      )}
    </>
  );
}

export function DrainDialog({ datastore, onClose }: { datastore: Source; onClose: () => void }): ReactNode {
  const drain = useMutation(
    useTRPC().admin.moves.drain.mutationOptions({ onSuccess: ({ skipped }) => skipped.length === 0 && onClose() }),
  );
  if (drain.data?.skipped.length) {
    const { moves, skipped } = drain.data;
    const description = `${datastore.name} is cordoned, with ${counted(moves.length, "move")} queued. Mend these causes, and drain it again.`;
    return (
      <Dialog title="Some clusters stay" description={description} onClose={onClose}>
        <ScrollList label="Clusters that stay">
          {skipped.map(({ clusterId, org, clusterName, reason }) => (
            <li key={clusterId} className="wrap-anywhere">
              {org}/{clusterName} <p className="text-muted">{reason}</p>
            </li>
          ))}
        </ScrollList>
      </Dialog>
    );
  }
  return (
    <DestinationDialog
      title={`Drain ${datastore.name}`}
      description="It is cordoned, and its clusters move off it two at a time. Each pauses its writes and restarts in its turn."
      submitLabel="Drain datastore"
      from={datastore}
      onSubmit={(options) => drain.mutate({ datastore: datastore.id, ...options })}
      onClose={onClose}
      busy={drain.isPending}
      error={drain.error}
      command={["admin", "datastore", "drain", datastore.name]}
    />
  );
}
