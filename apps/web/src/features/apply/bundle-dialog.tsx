"use client";

import { type BundleView, type ChangedBundle, errorMessage, refuseField } from "@airfield/domain";
import { decodeManifest, maxManifestBytes } from "@airfield/manifest";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { fieldError } from "@/api/errors.ts";
import { useTRPC, useTRPCClient } from "@/api/trpc.ts";
import { useEdits } from "@/api/use-edits.ts";
import { Input, Select, Textarea } from "@/components/controls.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { Field } from "@/components/field.tsx";
import { FileButton } from "@/components/file-button.tsx";
import { textPairs } from "@/features/settings/formats.ts";
import { Consequences } from "@/features/settings/plan.tsx";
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
  const live = { cluster: bundle?.cluster ?? offered ?? byLabel, labels: selectorText(bundle?.selector ?? {}) };
  const form = useEdits(live, bundle?.resourceVersion);
  const { cluster, labels } = form.values;
  const [manifest, setManifest] = useState("");
  const [fileName, setFileName] = useState("-");
  const listed = useQuery(trpc.clusters.list.queryOptions({ org, limit: 500 })).data?.items ?? [];
  const clusters = [...new Set([...listed.map((item) => item.name), cluster])].filter(Boolean);
  const retargeted = bundle === undefined || Object.keys(form.changed).length > 0;
  const [preview, setPreview] = useState<ChangedBundle>();
  const save = useMutation({
    mutationFn: async () => {
      const target = retargeted && (cluster === byLabel ? { selector: selectorOf(labels) } : { cluster });
      const request = { org, name: name.trim(), ...target };
      if (bundle === undefined) return client.bundles.create.mutate({ ...request, manifest });
      const change = { ...request, manifest: manifest || undefined, resourceVersion: form.resourceVersion };
      if (!retargeted) return client.bundles.update.mutate(change);
      const shown = preview ?? (await client.bundles.update.mutate({ ...change, dryRun: true }));
      // A change that gains or loses a cluster is shown first.
      if (preview === undefined && shown.consequences.length > 0) return setPreview(shown);
      return client.bundles.update.mutate({ ...change, previewDigest: shown.previewDigest });
    },
    onSuccess: (saved) => {
      if (!saved) return;
      toast.success(`Saved bundle ${saved.name}.`);
      for (const warning of saved.warnings) toast.warning(warning, { duration: 15_000 });
      onClose();
    },
    onError: (error) => {
      setPreview(undefined);
      form.onError(error);
    },
  });

  function retarget(values: Partial<typeof form.values>): void {
    setPreview(undefined);
    form.edit(values);
  }

  function editManifest(text: string): void {
    setPreview(undefined);
    setManifest(text);
  }

  const targetFlags =
    cluster === byLabel ? ["--selector", labels.replace(/\s/g, "") || "KEY=VALUE"] : ["--cluster", cluster];
  const target = retargeted ? targetFlags : [];
  const file = bundle && manifest === "" ? [] : ["-f", fileName];
  const removes = Boolean(preview?.clustersLost.length);
  const firstLabel = bundle ? "Save and apply" : "Add and apply";
  const secondLabel = removes ? "Remove and apply" : "Apply there too";
  return (
    <FormDialog
      wide
      title={bundle ? `Change bundle ${bundle.name}` : "Add a bundle"}
      description="It is applied with your rights, for as long as you have them. Its content is sealed and never shown again."
      submitLabel={preview ? secondLabel : firstLabel}
      danger={removes}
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
          <Select value={cluster} onChange={(event) => retarget({ cluster: event.target.value })}>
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
            onChange={(event) => retarget({ labels: event.target.value })}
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
          onChange={(event) => editManifest(event.target.value)}
        />
      </Field>
      <FileButton
        label="Choose a file"
        maxBytes={maxManifestBytes}
        onRead={(bytes, chosen) => {
          editManifest(decodeManifest(bytes));
          setFileName(chosen);
        }}
      />
      <div aria-live="polite" className="empty:hidden">
        <Consequences sentences={preview?.consequences ?? []} />
      </div>
    </FormDialog>
  );
}
