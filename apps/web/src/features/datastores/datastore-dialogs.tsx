"use client";

import type { DatastoreTenant, DatastoreView } from "@airfield/domain";
import { useMutation } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { fieldError } from "@/api/errors.ts";
import { useTRPC } from "@/api/trpc.ts";
import { useEdits } from "@/api/use-edits.ts";
import { Button } from "@/components/button.tsx";
import { ConfirmDialog } from "@/components/confirm-dialog.tsx";
import { Input } from "@/components/controls.tsx";
import { Dialog, DialogActions, FormDialog } from "@/components/dialog.tsx";
import { Field } from "@/components/field.tsx";
import { counted, ScrollList } from "@/features/console/parts.tsx";
import { TieField } from "@/features/regions/region-field.tsx";

export interface DatastoreDialogProps {
  datastore: DatastoreView & { clusters: DatastoreTenant[] };
  onClose: () => void;
}

export function LimitDialog({ datastore, onClose }: DatastoreDialogProps): ReactNode {
  const { values, edit, resourceVersion, onError } = useEdits(
    { text: String(datastore.maxTenants ?? "") },
    datastore.resourceVersion,
  );
  const { text } = values;
  const limit = useMutation(useTRPC().admin.datastores.limit.mutationOptions({ onSuccess: onClose, onError }));
  return (
    <FormDialog
      title={`Limit the tenants of ${datastore.name}`}
      description="Clusters that are on it already stay."
      submitLabel="Save"
      onSubmit={() =>
        limit.mutate({ datastore: datastore.id, maxTenants: text === "" ? null : Number(text), resourceVersion })
      }
      onClose={onClose}
      busy={limit.isPending}
      error={limit.error}
      fields={["maxTenants"]}
      command={["admin", "datastore", "limit", datastore.name, text || "none"]}
    >
      <Field label="Most tenants" hint="Leave it empty for no limit." error={fieldError(limit.error, "maxTenants")}>
        <Input type="number" min={1} value={text} onChange={(event) => edit({ text: event.target.value })} />
      </Field>
    </FormDialog>
  );
}

export function TieDialog({ datastore, onClose }: DatastoreDialogProps): ReactNode {
  const { values, edit, resourceVersion, onError } = useEdits(
    { region: datastore.region ?? "" },
    datastore.resourceVersion,
  );
  const { region } = values;
  const tie = useMutation(useTRPC().admin.datastores.tie.mutationOptions({ onSuccess: onClose, onError }));
  return (
    <FormDialog
      title={`Tie ${datastore.name} to a region`}
      description="Only that region's clusters are then placed on it."
      submitLabel="Save"
      onSubmit={() => tie.mutate({ datastore: datastore.id, region: region || null, resourceVersion })}
      onClose={onClose}
      busy={tie.isPending}
      error={tie.error}
      fields={["region"]}
      command={["admin", "datastore", "tie", datastore.name, ...(region ? [region] : [])]}
    >
      <TieField
        value={region}
        onChange={(chosen) => edit({ region: chosen })}
        error={fieldError(tie.error, "region")}
      />
    </FormDialog>
  );
}

export function RemoveDialog({
  datastore,
  onDrain,
  onClose,
}: DatastoreDialogProps & { onDrain: () => void }): ReactNode {
  const { id, name, state, healthy, clusters, orphans } = datastore;
  const [givenUp, setGivenUp] = useState(false);
  const router = useRouter();
  const remove = useMutation(
    useTRPC().admin.datastores.remove.mutationOptions({
      onSuccess: (after) => (after.state === "removed" ? router.push("/admin/datastores") : onClose()),
    }),
  );
  const lost = clusters.length + orphans > 0;
  const usage = `It holds ${counted(clusters.length, "cluster")} and ${counted(orphans, "orphan")}.`;
  const list = clusters.length > 0 && (
    <ScrollList label="Its clusters">
      {clusters.map(({ prefix, org, clusterName }) => (
        <li key={prefix}>{`${org}/${clusterName}`}</li>
      ))}
    </ScrollList>
  );
  if (lost && state === "lost") {
    const description = `${usage} Restore the clusters from their backups or delete them, and have the orphans reaped or write them off. Then it can be removed.`;
    return (
      <Dialog title={`${name} is still in use`} description={description} onClose={onClose}>
        {list}
      </Dialog>
    );
  }
  if (lost && healthy && !givenUp) {
    const remedy =
      clusters.length > 0
        ? "Drain it to move the clusters to other datastores, and then remove it."
        : "It can be removed once those are reaped.";
    return (
      <Dialog title={`${name} is in use`} description={`${usage} ${remedy}`} onClose={onClose}>
        {list}
        <DialogActions>
          <Button variant="ghost" className="mr-auto" onClick={() => setGivenUp(true)}>
            Its data is gone
          </Button>
          <Button onClick={onClose}>Cancel</Button>
          {clusters.length > 0 && (
            <Button variant="primary" onClick={onDrain}>
              Drain
            </Button>
          )}
        </DialogActions>
      </Dialog>
    );
  }
  return (
    <ConfirmDialog
      title={lost ? `${name} is in use` : `Remove ${name}`}
      description={
        lost
          ? `${usage} If the store is gone for good, declare it lost: it takes no clusters, and deletions stop waiting for it and put what they leave on record.`
          : "Airfield destroys the keys that it holds for it. The etcd itself is not touched."
      }
      expected={name}
      submitLabel={lost ? "Declare it lost" : "Remove datastore"}
      onSubmit={() => remove.mutate({ datastore: id, lost })}
      onClose={onClose}
      busy={remove.isPending}
      error={remove.error}
      command={["admin", "datastore", "remove", name, ...(lost ? ["--lost"] : [])]}
    >
      {list}
    </ConfirmDialog>
  );
}
