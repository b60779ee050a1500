"use client";

import { localRegionId, type RegionView } from "@airfield/domain";
import { useMutation } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { stringify } from "yaml";
import { fieldError } from "@/api/errors.ts";
import { useTRPC, useTRPCClient } from "@/api/trpc.ts";
import { useEdits } from "@/api/use-edits.ts";
import { Input } from "@/components/controls.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { Field } from "@/components/field.tsx";
import { ReplacedField } from "@/features/console/replaced-field.tsx";
import {
  CredentialFields,
  credentialFields,
  credentialFlags,
  credentialsInput,
  DetailFields,
  detailFields,
  detailFlags,
  detailsInput,
  noCredentials,
  SettingsField,
  settingsInput,
} from "./fields.tsx";
import { regionPath } from "./region-table.tsx";

export interface RegionDialogProps {
  region: RegionView;
  onClose: () => void;
}

const settingsFlag = ["--settings", "FILE"];
const noDetails = { description: "", maxClusters: "" };

export function AddRegionDialog({ onClose }: { onClose: () => void }): ReactNode {
  const router = useRouter();
  const { regions } = useTRPCClient().admin;
  const [name, setName] = useState("");
  const [credentials, setCredentials] = useState(noCredentials);
  const [details, setDetails] = useState(noDetails);
  const [settings, setSettings] = useState("");
  const local = name.trim() === localRegionId;
  const add = useMutation({
    mutationFn: async () =>
      regions.add.mutate({
        name: name.trim(),
        ...detailsInput(details),
        ...(local ? {} : { ...credentialsInput(credentials), settings: settingsInput(settings) }),
      }),
    onSuccess: ({ id }) => router.push(regionPath(id)),
  });
  const flags = [
    ...(local ? [] : credentialFlags(credentials)),
    ...detailFlags(noDetails, details),
    ...(settings && !local ? settingsFlag : []),
  ];
  return (
    <FormDialog
      wide
      title="Add a region"
      description={
        local
          ? "The region local is this machine, and needs no credentials."
          : "It is saved only if the management cluster answers, and allows all that Airfield does there."
      }
      submitLabel="Check and add"
      onSubmit={() => add.mutate()}
      onClose={onClose}
      busy={add.isPending || add.isSuccess}
      error={add.error}
      fields={["name", ...credentialFields, ...detailFields]}
      command={["admin", "region", "add", name.trim() || "NAME", ...flags]}
    >
      <Field
        label="Name"
        hint="Lower-case letters, digits and hyphens. The name local adds this machine back."
        error={fieldError(add.error, "name")}
      >
        <Input
          required
          autoComplete="off"
          placeholder="east"
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
      </Field>
      <DetailFields value={details} onChange={setDetails} error={add.error} />
      {!local && <CredentialFields value={credentials} onChange={setCredentials} error={add.error} />}
      {!local && <SettingsField value={settings} onChange={setSettings} error={add.error} />}
    </FormDialog>
  );
}

export function EditRegionDialog({ region, onClose }: RegionDialogProps): ReactNode {
  const { regions } = useTRPCClient().admin;
  const live = {
    description: region.description,
    maxClusters: String(region.maxClusters ?? ""),
    settings: region.settings === null ? "" : stringify(region.settings),
  };
  const { stored, values, changed, edit, resourceVersion, onError } = useEdits(live, region.resourceVersion);
  const save = useMutation({
    mutationFn: async () =>
      regions.update.mutate({
        region: region.id,
        ...detailsInput(changed),
        settings: changed.settings === undefined ? undefined : settingsInput(changed.settings),
        resourceVersion,
      }),
    onSuccess: onClose,
    onError,
  });
  return (
    <FormDialog
      wide
      title={`Edit ${region.name}`}
      description={region.settings && "New settings reach every cluster in the region, and may replace its pods."}
      submitLabel="Save"
      onSubmit={() => save.mutate()}
      onClose={onClose}
      busy={save.isPending}
      error={save.error}
      disabled={Object.keys(changed).length === 0}
      fields={detailFields}
      command={[
        "admin",
        "region",
        "update",
        region.name,
        ...detailFlags(stored, values),
        ...(changed.settings === undefined ? [] : settingsFlag),
      ]}
    >
      <DetailFields value={values} onChange={edit} error={save.error} />
      {region.settings && (
        <SettingsField value={values.settings} onChange={(settings) => edit({ settings })} error={save.error} />
      )}
    </FormDialog>
  );
}

export function RegionCredentialsDialog({ region, onClose }: RegionDialogProps): ReactNode {
  const [credentials, setCredentials] = useState(noCredentials);
  const [replaced, setReplaced] = useState(false);
  const replace = useMutation(
    useTRPC().admin.regions.replaceCredentials.mutationOptions({
      onSuccess: () => {
        toast.success(`Region ${region.name} uses the new credentials.`);
        onClose();
      },
    }),
  );
  return (
    <FormDialog
      wide
      title={`Replace the credentials of ${region.name}`}
      description="They are checked like those of a new region. No control plane restarts."
      submitLabel="Check and replace"
      onSubmit={() => replace.mutate({ region: region.id, ...credentialsInput(credentials), replaced })}
      onClose={onClose}
      busy={replace.isPending}
      error={replace.error}
      fields={[...credentialFields, "replaced"]}
      command={[
        "admin",
        "region",
        "credentials",
        region.name,
        ...credentialFlags(credentials),
        ...(replaced ? ["--replaced"] : []),
      ]}
    >
      <CredentialFields value={credentials} onChange={setCredentials} error={replace.error} />
      <ReplacedField
        label="The management cluster was replaced"
        hint="Make sure that the old one runs no control plane any more."
        checked={replaced}
        onChange={setReplaced}
        error={replace.error}
      />
    </FormDialog>
  );
}
