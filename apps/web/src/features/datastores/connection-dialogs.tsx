"use client";

import type { DatastoreConnection, DatastoreView } from "@airfield/domain";
import { decodeManifest } from "@airfield/manifest";
import { useMutation } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { fieldError } from "@/api/errors.ts";
import { useTRPC } from "@/api/trpc.ts";
import { Input, Textarea } from "@/components/controls.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { Field } from "@/components/field.tsx";
import { FileButton } from "@/components/file-button.tsx";
import { datastorePath } from "@/features/console/parts.tsx";
import { ReplacedField } from "@/features/console/replaced-field.tsx";
import { TieField } from "@/features/regions/region-field.tsx";

const pemFields = [
  {
    field: "adminCertificate",
    label: "Admin certificate",
    hint: "Of a user with the root role.",
    flag: "--admin-cert",
  },
  { field: "adminKey", label: "Admin key", hint: "Sealed before it is stored.", flag: "--admin-key" },
  {
    field: "signerCertificate",
    label: "Signing certificate",
    hint: "A CA in etcd's --trusted-ca-file.",
    flag: "--signer-cert",
  },
  { field: "signerKey", label: "Signing key", hint: "Signs the tenants' certificates.", flag: "--signer-key" },
  { field: "caCertificate", label: "CA certificate", hint: "Verifies the members.", flag: "--ca" },
] as const;

type Texts = Record<keyof DatastoreConnection, string>;
const blank: Texts = {
  endpoints: "",
  caCertificate: "",
  adminCertificate: "",
  adminKey: "",
  signerCertificate: "",
  signerKey: "",
};
const fieldNames = Object.keys(blank);

function endpointsOf({ endpoints }: Texts): string[] {
  return endpoints.split(/[\s,]+/).filter(Boolean);
}

function flagsOf(texts: Texts, required: boolean): string[] {
  const endpoints = required && texts.endpoints.trim() === "" ? ["URL"] : endpointsOf(texts);
  const files = pemFields.filter(({ field }) => required || texts[field] !== "");
  return [...endpoints.flatMap((url) => ["--endpoint", url]), ...files.flatMap(({ flag }) => [flag, "FILE"])];
}

interface ConnectionFieldsProps {
  texts: Texts;
  onChange: (change: (before: Texts) => Texts) => void;
  required: boolean;
  error: unknown;
}

function ConnectionFields({ texts, onChange, required, error }: ConnectionFieldsProps): ReactNode {
  const set = (field: keyof Texts, text: string): void => onChange((before) => ({ ...before, [field]: text }));
  return (
    <div className="grid gap-x-5 gap-y-4 sm:grid-cols-2">
      <Field
        label="Endpoints"
        hint="One for each member, separated by spaces."
        error={fieldError(error, "endpoints")}
        className="sm:col-span-2"
      >
        <Input
          required={required}
          autoComplete="off"
          placeholder="https://etcd.example.test:2379"
          value={texts.endpoints}
          onChange={(event) => set("endpoints", event.target.value)}
        />
      </Field>
      {pemFields.map(({ field, label, hint }) => (
        <div key={field} className="space-y-2">
          <Field label={label} hint={hint} error={fieldError(error, field)}>
            <Textarea
              required={required}
              rows={2}
              placeholder="PEM"
              className="font-mono text-xs"
              value={texts[field]}
              onChange={(event) => set(field, event.target.value)}
            />
          </Field>
          <FileButton label="Read a file" maxBytes={64 * 1024} onRead={(bytes) => set(field, decodeManifest(bytes))} />
        </div>
      ))}
    </div>
  );
}

export function AddDatastoreDialog({ onClose }: { onClose: () => void }): ReactNode {
  const router = useRouter();
  const [name, setName] = useState("");
  const [region, setRegion] = useState("");
  const [texts, setTexts] = useState(blank);
  const add = useMutation(
    useTRPC().admin.datastores.add.mutationOptions({ onSuccess: ({ id }) => router.push(datastorePath(id)) }),
  );
  return (
    <FormDialog
      wide
      title="Add a datastore"
      description="It is saved only after a probe tenant was made in it, found confined to its prefix, and removed."
      submitLabel="Probe and add"
      onSubmit={() =>
        add.mutate({ ...texts, name: name.trim(), region: region || null, endpoints: endpointsOf(texts) })
      }
      onClose={onClose}
      busy={add.isPending || add.isSuccess}
      error={add.error}
      fields={["name", "region", ...fieldNames]}
      command={[
        "admin",
        "datastore",
        "add",
        name.trim() || "NAME",
        ...flagsOf(texts, true),
        ...(region ? ["--region", region] : []),
      ]}
    >
      <Field label="Name" hint="Lower-case letters, digits and hyphens." error={fieldError(add.error, "name")}>
        <Input
          required
          autoComplete="off"
          placeholder="east"
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
      </Field>
      <TieField value={region} onChange={setRegion} error={fieldError(add.error, "region")} />
      <ConnectionFields required texts={texts} onChange={setTexts} error={add.error} />
    </FormDialog>
  );
}

export function CredentialsDialog({
  datastore,
  onClose,
}: {
  datastore: DatastoreView;
  onClose: () => void;
}): ReactNode {
  const [texts, setTexts] = useState({ ...blank, endpoints: datastore.endpoints.join(" ") });
  const [replaced, setReplaced] = useState(false);
  const replace = useMutation(
    useTRPC().admin.datastores.replaceCredentials.mutationOptions({
      onSuccess: () => {
        toast.success(`Datastore ${datastore.name} uses the new credentials.`);
        onClose();
      },
    }),
  );
  const pems = Object.fromEntries(pemFields.map(({ field }) => [field, texts[field].trim() || undefined]));
  const endpoints = texts.endpoints.trim() === "" ? undefined : endpointsOf(texts);
  return (
    <FormDialog
      wide
      title={`Replace the credentials of ${datastore.name}`}
      description="What you leave empty stays as it is. New endpoints or a new CA restart the API servers of its clusters."
      submitLabel="Probe and replace"
      onSubmit={() => replace.mutate({ datastore: datastore.id, ...pems, endpoints, replaced })}
      onClose={onClose}
      busy={replace.isPending}
      error={replace.error}
      fields={[...fieldNames, "replaced"]}
      command={[
        "admin",
        "datastore",
        "credentials",
        datastore.name,
        ...flagsOf(texts, false),
        ...(replaced ? ["--replaced"] : []),
      ]}
    >
      <ConnectionFields required={false} texts={texts} onChange={setTexts} error={replace.error} />
      <ReplacedField
        label="The store was replaced"
        hint="Its clusters' data is not in the new one."
        checked={replaced}
        onChange={setReplaced}
        error={replace.error}
      />
    </FormDialog>
  );
}
