"use client";

import { type BundleView, errorMessage, refuseField } from "@airfield/domain";
import { decodeManifest, maxManifestBytes } from "@airfield/manifest";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { fieldError } from "@/api/errors.ts";
import { useTRPC, useTRPCClient } from "@/api/trpc.ts";
import { Input, Select, Textarea } from "@/components/controls.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { Field } from "@/components/field.tsx";
import { FileButton } from "@/components/file-button.tsx";
import { textPairs } from "@/features/settings/formats.ts";
import { useOrganization } from "@/features/shell/viewer.tsx";

interface BundleDialogProps {
  /** The one to change. Without it, one is created. */
  bundle?: BundleView | undefined;
  cluster?: string;
  onClose: () => void;
}

const byLabel = "";

export function selectorText(selector: Record<string, string>): string {
  return textPairs.show(selector).replaceAll("\n", ", ");
}

function selectorOf(text: string): Record<string, string> {
  try {
    return textPairs.read(text) as Record<string, string>;
  } catch (error) {
    throw refuseField("selector", errorMessage(error));
  }
}

export function BundleDialog({ bundle, cluster: offered, onClose }: BundleDialogProps): ReactNode {
  const [trpc, client] = [useTRPC(), useTRPCClient()];
  const { org } = useOrganization();
  const [name, setName] = useState(bundle?.name ?? "");
  const [cluster, setCluster] = useState(bundle?.cluster ?? offered ?? byLabel);
  const [labels, setLabels] = useState(selectorText(bundle?.selector ?? {}));
  const [manifest, setManifest] = useState("");
  const [fileName, setFileName] = useState("-");
  const listed = useQuery(trpc.clusters.list.queryOptions({ org, limit: 500 })).data?.items ?? [];
  const clusters = [...new Set([...listed.map((item) => item.name), cluster])].filter(Boolean);
  const save = useMutation({
    mutationFn: async () => {
      const request = {
        org,
        name: name.trim(),
        ...(cluster === byLabel ? { selector: selectorOf(labels) } : { cluster }),
      };
      if (bundle) return client.bundles.update.mutate({ ...request, manifest: manifest || undefined });
      return client.bundles.create.mutate({ ...request, manifest });
    },
    onSuccess: (saved) => {
      toast.success(`Saved bundle ${saved.name}.`);
      for (const warning of saved.warnings) toast.warning(warning, { duration: 15_000 });
      onClose();
    },
  });
  const target =
    cluster === byLabel ? ["--selector", labels.replace(/\s/g, "") || "KEY=VALUE"] : ["--cluster", cluster];
  const file = bundle && manifest === "" ? [] : ["-f", fileName];
  return (
    <FormDialog
      wide
      title={bundle ? `Change bundle ${bundle.name}` : "Add a bundle"}
      description="It is applied with your rights, for as long as you have them. Its content is sealed and never shown again."
      submitLabel={bundle ? "Save and apply" : "Add and apply"}
      onSubmit={() => save.mutate()}
      onClose={onClose}
      busy={save.isPending}
      error={save.error}
      fields={["name", "cluster", "selector"]}
      command={["bundle", bundle ? "update" : "create", name.trim() || "NAME", ...file, ...target, "--org", org]}
    >
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label="Name" error={fieldError(save.error, "name")}>
          <Input
            required
            disabled={bundle !== undefined}
            autoComplete="off"
            placeholder="e.g. cni"
            value={name}
            onChange={(event) => setName(event.target.value)}
          />
        </Field>
        <Field label="Apply to" error={fieldError(save.error, "cluster")}>
          <Select value={cluster} onChange={(event) => setCluster(event.target.value)}>
            <option value={byLabel}>Every cluster with these labels</option>
            {clusters.map((option) => (
              <option key={option}>{option}</option>
            ))}
          </Select>
        </Field>
      </div>
      {cluster === byLabel && (
        <Field
          label="Labels"
          hint="A cluster needs all of them. The bundle follows as labels change."
          error={fieldError(save.error, "selector")}
        >
          <Input
            required
            autoComplete="off"
            placeholder="e.g. env=production, team=web"
            value={labels}
            onChange={(event) => setLabels(event.target.value)}
          />
        </Field>
      )}
      <Field
        label="Manifests"
        hint={
          bundle
            ? "Leave it empty to keep the content. Objects that a new one lacks are removed."
            : "YAML or JSON, up to 1 MiB."
        }
      >
        <Textarea
          required={bundle === undefined}
          rows={9}
          wrap="off"
          spellCheck={false}
          className="font-mono text-[13px]"
          placeholder={"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: example"}
          value={manifest}
          onChange={(event) => setManifest(event.target.value)}
        />
      </Field>
      <FileButton
        label="Choose a file"
        maxBytes={maxManifestBytes}
        onRead={(bytes, chosen) => {
          setManifest(decodeManifest(bytes));
          setFileName(chosen);
        }}
      />
    </FormDialog>
  );
}
