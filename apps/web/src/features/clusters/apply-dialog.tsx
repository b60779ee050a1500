"use client";

import type { ChangePlan } from "@airfield/domain";
import { decodeManifest, maxManifestBytes } from "@airfield/manifest";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { isOvertaken } from "@/api/errors.ts";
import { useTRPC } from "@/api/trpc.ts";
import { Badge, type Tone } from "@/components/badge.tsx";
import { Textarea } from "@/components/controls.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { Field } from "@/components/field.tsx";
import { FileButton } from "@/components/file-button.tsx";
import { OutdatedPreview, Plan, Warnings } from "@/features/settings/plan.tsx";
import { useOrganization } from "@/features/shell/viewer.tsx";

const example = 'apiVersion: airfield/v1\nkind: Cluster\nmetadata:\n  name: shop\nspec:\n  version: "1.34"';

const actions: Record<ChangePlan["action"], [Tone, string]> = {
  create: ["success", "Will be created"],
  update: ["info", "Will change"],
  unchanged: ["neutral", "Unchanged"],
};

export function ApplyDialog({ onClose }: { onClose: () => void }): ReactNode {
  const trpc = useTRPC();
  const { org } = useOrganization();
  const [manifest, setManifest] = useState("");
  const [fileName, setFileName] = useState("-");
  const preview = useMutation(trpc.clusters.applyManifest.mutationOptions());
  const apply = useMutation(
    trpc.clusters.applyManifest.mutationOptions({
      onSuccess: ({ items }) => {
        toast.success(`Applied the manifest to ${items.length === 1 ? items[0]?.name : `${items.length} clusters`}.`);
        onClose();
      },
    }),
  );

  function edit(text: string): void {
    setManifest(text);
    preview.reset();
    apply.reset();
  }

  const shown = preview.data;
  const outdated = isOvertaken(apply.error);

  function submit(): void {
    apply.reset();
    if (shown && !outdated) apply.mutate({ org, manifest, previewDigest: shown.previewDigest });
    else preview.mutate({ org, manifest, dryRun: true });
  }

  return (
    <FormDialog
      wide
      verbatim
      title="Apply a manifest"
      description="Airfield or Kamaji YAML or JSON. Its clusters are created or replaced, all or none."
      submitLabel={outdated ? "Preview again" : shown ? "Apply" : "Preview"}
      onSubmit={submit}
      onClose={onClose}
      busy={preview.isPending || apply.isPending}
      disabled={shown?.plans.every(({ action }) => action === "unchanged")}
      error={outdated ? null : (apply.error ?? preview.error)}
      command={["cluster", "apply", "-f", fileName, "--org", org, ...(shown ? [] : ["--dry-run"])]}
    >
      <Field label="Manifest">
        <Textarea
          required
          rows={shown ? 5 : 11}
          wrap="off"
          className="font-mono text-[13px]"
          placeholder={example}
          value={manifest}
          onChange={(event) => edit(event.target.value)}
        />
      </Field>
      <FileButton
        label="Choose a file"
        maxBytes={maxManifestBytes}
        onRead={(bytes, name) => {
          edit(decodeManifest(bytes));
          setFileName(name);
        }}
      />
      {shown && (
        <section aria-label="Preview" aria-live="polite" className="space-y-4 border-t pt-4">
          {shown.plans.map((plan) => (
            <div key={plan.name} className="space-y-3">
              <h3 className="wrap-anywhere flex items-center gap-2 font-medium">
                {plan.name} <Badge tone={actions[plan.action][0]}>{actions[plan.action][1]}</Badge>
              </h3>
              <Plan plan={plan} />
            </div>
          ))}
          <Warnings warnings={shown.warnings} />
          {outdated && <OutdatedPreview />}
        </section>
      )}
    </FormDialog>
  );
}
