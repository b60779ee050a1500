"use client";

import { type BackupView, restoreVersionFault } from "@airfield/domain";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { fieldError, isOvertaken } from "@/api/errors.ts";
import { useTRPC, useTRPCClient } from "@/api/trpc.ts";
import { ConfirmDialog } from "@/components/confirm-dialog.tsx";
import { Checkbox, Input } from "@/components/controls.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { Field } from "@/components/field.tsx";
import { formatTime } from "@/components/time.tsx";
import { RegionField } from "@/features/regions/region-field.tsx";
import { clusterPath } from "@/features/shell/navigation.ts";
import { useOrganization } from "@/features/shell/viewer.tsx";
import { useRestorePreview } from "./restore-preview.tsx";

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

/** With `undo`, the backup holds what the last restore replaced. */
export function RestoreDialog({ backup, onClose, undo = false }: BackupDialogProps & { undo?: boolean }): ReactNode {
  const trpc = useTRPC();
  const client = useTRPCClient();
  const { org, can } = useOrganization();
  const { id: backupId, clusterName: name, version, createdAt } = backup;
  const running = useQuery(trpc.clusters.get.queryOptions({ org, name })).data?.spec.version;
  // An upgrade since the restore stays, unless the data cannot run on it.
  const needsItsVersion = !!version && !!running && restoreVersionFault(version, running) !== undefined;
  const [useBackupVersion = undo && needsItsVersion, setUseBackupVersion] = useState<boolean>();
  const [backUp, setBackUp] = useState(true);
  const request = { org, name, backupId, useBackupVersion };
  const preview = useRestorePreview([request], () => client.backups.restore.mutate({ ...request, dryRun: true }));
  const restore = useMutation(
    trpc.backups.restore.mutationOptions({ ...useFollowing(onClose), onError: preview.onError }),
  );
  const otherVersion = running !== undefined && running !== version;
  const flags = [...(useBackupVersion && otherVersion ? ["--backup-version"] : []), ...(backUp ? [] : ["--no-backup"])];
  const replaced = backUp ? "What it holds now is backed up first." : "Whatever was written since is lost.";
  return (
    <ConfirmDialog
      title={undo ? `Undo the restore of ${name}` : `Restore ${name}`}
      description={`Every object goes back to how it was on ${formatTime(createdAt)}. ${replaced} The control plane restarts. Kubeconfigs and nodes go on working.`}
      expected={name}
      submitLabel={undo ? "Undo the restore" : "Restore"}
      onSubmit={() => restore.mutate({ ...request, backup: backUp, previewDigest: preview.previewDigest })}
      onClose={onClose}
      busy={restore.isPending}
      disabled={preview.pending}
      error={isOvertaken(restore.error) ? null : restore.error}
      command={["backup", "restore", name, backupId, "--org", org, ...flags]}
    >
      {preview.shown}
      {otherVersion && (
        <Checkbox
          label={`Also take the cluster to Kubernetes ${version}`}
          hint={`The backup is from that version, and the cluster has ${running}. No node may be newer than the cluster.`}
          checked={useBackupVersion}
          onChange={(event) => setUseBackupVersion(event.target.checked)}
        />
      )}
      {can("admin") && (
        <Checkbox
          label="Back up what it holds now"
          hint="With that backup, the restore can be undone for 7 days."
          checked={backUp}
          onChange={(event) => setBackUp(event.target.checked)}
        />
      )}
    </ConfirmDialog>
  );
}

export function RestoreAsNewDialog({ backup, onClose }: BackupDialogProps): ReactNode {
  const trpc = useTRPC();
  const client = useTRPCClient();
  const { org } = useOrganization();
  const { id, clusterName, clusterDeletedAt } = backup;
  const namesakes = useQuery(trpc.clusters.list.queryOptions({ org, search: clusterName })).data?.items;
  const wasFreed = clusterDeletedAt !== null && !namesakes?.some(({ name }) => name === clusterName);
  const [typed = wasFreed ? clusterName : "", setTyped] = useState<string>();
  const [region, setRegion] = useState("");
  const name = typed.trim();
  const spec = region ? { region } : {};
  // The name has no bearing on the preview, so it takes one that is free.
  const preview = useRestorePreview([id, region], () =>
    client.backups.restoreAsNew.mutate({ org, id, name: `preview-${id}`, spec, dryRun: true }),
  );
  const restore = useMutation(
    trpc.backups.restoreAsNew.mutationOptions({ ...useFollowing(onClose), onError: preview.onError }),
  );
  return (
    <FormDialog
      title="Restore as a new cluster"
      description={`It gets the objects, Secrets, settings and labels that ${clusterName} had. Its certificate authorities are new, so it needs new kubeconfigs, and nodes must join again. It is billed like any cluster.`}
      submitLabel="Create cluster"
      onSubmit={() => restore.mutate({ org, id, name, spec, previewDigest: preview.previewDigest })}
      onClose={onClose}
      busy={restore.isPending}
      disabled={preview.pending}
      error={isOvertaken(restore.error) ? null : restore.error}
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
      {preview.shown}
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
