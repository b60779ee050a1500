"use client";

import { type BundleView, type ChangedBundle, errorMessage, refuseField } from "@airfield/domain";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { fieldError } from "@/api/errors.ts";
import { useTRPC, useTRPCClient } from "@/api/trpc.ts";
import { useEdits } from "@/api/use-edits.ts";
import { Input, Select } from "@/components/controls.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { Field } from "@/components/field.tsx";
import { textPairs } from "@/features/settings/formats.ts";
import { useOrganization } from "@/features/shell/viewer.tsx";
import { selectorText } from "./bundle-words.ts";
import { ContentFields, contentFields } from "./content/content-fields.tsx";
import { draftOf, flagsOf, requestOf, requireArchive } from "./content/draft.ts";
import { ContentSummary, choiceFlags, isReviewing, ReviewedForm, submission } from "./preview/review.tsx";
import { usePreviewed } from "./preview/use-previewed.ts";

interface BundleDialogProps {
  /** The one to change. Without it, one is created. */
  bundle?: BundleView | undefined;
  cluster?: string;
  onSaved?: (saved: ChangedBundle) => void;
  onClose: () => void;
}

interface Target {
  cluster: string;
  labels: string;
}

const byLabel = "";

function targetOf({ cluster, labels }: Target): { cluster: string } | { selector: Record<string, string> } {
  if (cluster !== byLabel) return { cluster };
  try {
    return { selector: textPairs.read(labels) as Record<string, string> };
  } catch (error) {
    throw refuseField("selector", errorMessage(error));
  }
}

function targetFlags({ cluster, labels }: Target): string[] {
  return cluster === byLabel ? ["--selector", labels.replace(/\s/g, "") || "KEY=VALUE"] : ["--cluster", cluster];
}

function TargetFields(props: Target & { error: unknown; onEdit(edits: Partial<Target>): void }): ReactNode {
  const { cluster, labels, error, onEdit } = props;
  const { org } = useOrganization();
  const listed = useQuery(useTRPC().clusters.list.queryOptions({ org, limit: 500 })).data?.items ?? [];
  const clusters = [...new Set([...listed.map((item) => item.name), cluster])].filter(Boolean);
  return (
    <>
      <Field label="Apply to" error={fieldError(error, "cluster")}>
        <Select value={cluster} onChange={(event) => onEdit({ cluster: event.target.value })}>
          <option value={byLabel}>Every cluster with these labels</option>
          {clusters.map((option) => (
            <option key={option}>{option}</option>
          ))}
        </Select>
      </Field>
      {cluster === byLabel && (
        <Field
          label="Labels"
          className="sm:col-span-2"
          hint="A cluster needs all of them. The bundle follows as labels change."
          error={fieldError(error, "selector")}
        >
          <Input
            required
            autoComplete="off"
            placeholder="e.g. env=production, team=web"
            value={labels}
            onChange={(event) => onEdit({ labels: event.target.value })}
          />
        </Field>
      )}
    </>
  );
}

export function BundleDialog({ bundle, cluster: offered, onSaved, onClose }: BundleDialogProps): ReactNode {
  const client = useTRPCClient();
  const { org } = useOrganization();
  const [name, setName] = useState(bundle?.name ?? "");
  const target = { cluster: bundle?.cluster ?? offered ?? byLabel, labels: selectorText(bundle?.selector ?? {}) };
  const form = useEdits({ ...target, ...draftOf(bundle), stored: bundle }, bundle?.resourceVersion);
  const { values, changed, resourceVersion } = form;
  const { stored } = values;
  const retargeted = bundle === undefined || "cluster" in changed || "labels" in changed;
  const change = usePreviewed({
    send: async (choices, previewing) => {
      requireArchive(values, stored);
      const content = requestOf(values, stored);
      const request = {
        org,
        name: name.trim(),
        ...content,
        ...(retargeted && targetOf(values)),
        ...choices,
        ...previewing,
      };
      if (bundle === undefined) return client.bundles.create.mutate(request);
      return client.bundles.update.mutate({ ...request, resourceVersion });
    },
    onSaved: (saved) => {
      toast.success(`Saved bundle ${saved.name}.`);
      onClose();
      onSaved?.(saved);
    },
    onError: form.onError,
  });
  const { error, preview } = change;
  const flags = [...flagsOf(values, stored), ...(retargeted ? targetFlags(values) : []), ...choiceFlags(change)];
  return (
    <FormDialog
      wide
      title={bundle ? `Change bundle ${bundle.name}` : "Add a bundle"}
      description="It is applied with your rights, for as long as you have them. Its content is sealed and never shown again."
      {...submission(change, bundle ? "Save and apply" : "Add and apply")}
      onClose={onClose}
      fields={["name", "cluster", "selector", ...contentFields]}
      command={[
        "bundle",
        bundle ? "update" : "create",
        name.trim() || "NAME",
        ...flags,
        "--org",
        org,
        ...(isReviewing(change) ? [] : ["--dry-run"]),
      ]}
    >
      <ReviewedForm change={change} summary={<ContentSummary after={preview} before={stored} />}>
        <div className="grid gap-4 sm:grid-cols-2">
          <Field label="Name" error={fieldError(error, "name")}>
            <Input
              required
              disabled={bundle !== undefined}
              autoComplete="off"
              placeholder="e.g. cni"
              value={name}
              onChange={(event) => setName(event.target.value)}
            />
          </Field>
          <TargetFields cluster={values.cluster} labels={values.labels} error={error} onEdit={form.edit} />
        </div>
        <ContentFields draft={values} stored={stored} error={error} onEdit={form.edit} />
      </ReviewedForm>
    </FormDialog>
  );
}
