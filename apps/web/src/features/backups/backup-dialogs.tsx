"use client";

import type { BackupView } from "@airfield/domain";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { fieldError } from "@/api/errors.ts";
import { useTRPC } from "@/api/trpc.ts";
import { ConfirmDialog } from "@/components/confirm-dialog.tsx";
import { Checkbox, Input } from "@/components/controls.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { Field } from "@/components/field.tsx";
import { formatTime } from "@/components/time.tsx";
import { RegionField } from "@/features/regions/region-field.tsx";
import { clusterPath } from "@/features/shell/navigation.ts";
import { useOrganization } from "@/features/shell/viewer.tsx";

interface BackupDialogProps {
  backup: BackupView;
  onClose: () => void;
}

/** The options of a restore, which leads to the page that shows its progress. */
function useFollowing(onClose: () => void): { onSuccess(cluster: { name: string }): void } {
  const router = useRouter();
  const { org } = useOrganization();
  return {
    onSuccess({ name }) {
      onClose();
      router.push(`${clusterPath(org, name)}/backups`);
    },
  };
}

export function RestoreDialog({ backup, onClose }: BackupDialogProps): ReactNode {
  const trpc = useTRPC();
  const { org } = useOrganization();
  const { id: backupId, clusterName: name, version, createdAt } = backup;
  const running = useQuery(trpc.clusters.get.queryOptions({ org, name })).data?.spec.version;
  const [useBackupVersion, setUseBackupVersion] = useState(false);
  const restore = useMutation(trpc.backups.restore.mutationOptions(useFollowing(onClose)));
  return (
    <ConfirmDialog
      title={`Restore ${name}`}
      description={`Every object goes back to how it was on ${formatTime(createdAt)}, and whatever was written since is lost. The control plane restarts. Kubeconfigs and nodes go on working.`}
      expected={name}
      submitLabel="Restore"
      onSubmit={() => restore.mutate({ org, name, backupId, useBackupVersion })}
      onClose={onClose}
      busy={restore.isPending}
      error={restore.error}
      command={["backup", "restore", name, backupId, "--org", org, ...(useBackupVersion ? ["--backup-version"] : [])]}
    >
      {running !== undefined && running !== version && (
        <Checkbox
          label={`Also take the cluster to Kubernetes ${version}`}
          hint={`The backup is from that version, and the cluster has ${running}. No node may be newer than the cluster.`}
          checked={useBackupVersion}
          onChange={(event) => setUseBackupVersion(event.target.checked)}
        />
      )}
    </ConfirmDialog>
  );
}

export function RestoreAsNewDialog({ backup: { id, clusterName }, onClose }: BackupDialogProps): ReactNode {
  const { org } = useOrganization();
  const [typed, setTyped] = useState("");
  const [region, setRegion] = useState("");
  const name = typed.trim();
  const restore = useMutation(useTRPC().backups.restoreAsNew.mutationOptions(useFollowing(onClose)));
  return (
    <FormDialog
      title="Restore as a new cluster"
      description={`It gets the objects and settings that ${clusterName} had, with an endpoint and certificate authorities of its own. It is billed like any cluster.`}
      submitLabel="Create cluster"
      onSubmit={() => restore.mutate({ org, id, name, spec: region ? { region } : {} })}
      onClose={onClose}
      busy={restore.isPending}
      error={restore.error}
      fields={["name", "spec.region"]}
      command={[
        "backup",
        "restore",
        clusterName,
        id,
        "--as",
        name || "NAME",
        "--org",
        org,
        ...(region ? ["--region", region] : []),
      ]}
    >
      <Field label="Name" error={fieldError(restore.error, "name")}>
        <Input required autoComplete="off" value={typed} onChange={(event) => setTyped(event.target.value)} />
      </Field>
      <RegionField
        byDefault="The original's"
        value={region}
        onChange={setRegion}
        error={fieldError(restore.error, "spec.region")}
      />
    </FormDialog>
  );
}

export function DeleteBackupDialog({ backup: { id, clusterName, createdAt }, onClose }: BackupDialogProps): ReactNode {
  const { org } = useOrganization();
  const remove = useMutation(useTRPC().backups.delete.mutationOptions({ onSuccess: onClose }));
  return (
    <FormDialog
      danger
      title="Delete this backup?"
      description={`It holds ${clusterName} as of ${formatTime(createdAt)}. This cannot be undone.`}
      submitLabel="Delete backup"
      onSubmit={() => remove.mutate({ org, id })}
      onClose={onClose}
      busy={remove.isPending}
      error={remove.error}
      command={["backup", "delete", id, "--org", org]}
    />
  );
}
