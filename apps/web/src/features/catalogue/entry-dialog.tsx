"use client";

import type { CatalogueEntryView, CataloguePolicy, ChangedCatalogueEntry } from "@airfield/domain";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { fieldError } from "@/api/errors.ts";
import { useTRPCClient } from "@/api/trpc.ts";
import { useEdits } from "@/api/use-edits.ts";
import { Checkbox, Input, Options, Select } from "@/components/controls.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { Field } from "@/components/field.tsx";
import { ContentFields, contentFields } from "@/features/apply/content/content-fields.tsx";
import { draftOf, flagsOf, requestOf, requireArchive, type StoredContent } from "@/features/apply/content/draft.ts";
import { choiceFlags, ReviewedForm, submission } from "@/features/apply/preview/review.tsx";
import { usePreviewed } from "@/features/apply/preview/use-previewed.ts";
import { policyMeaning, policyTitles } from "./entry-parts.tsx";

interface EntryDialogProps {
  /** The one to change. Without it, one is created. */
  entry?: CatalogueEntryView;
  onSaved?: (saved: CatalogueEntryView) => void;
  onClose: () => void;
}

/** A chart that is only named counts as stored, so that leaving the form alone fetches nothing. */
function storedOf({ name, revision, shipped, chart, hasValues, namespace }: CatalogueEntryView): StoredContent {
  const named = shipped && { name, version: shipped.version, url: shipped.url, appVersion: null };
  return { chart: revision === null ? named : chart, hasValues, namespace };
}

function EntrySummary({ preview }: { preview: ChangedCatalogueEntry | undefined }): ReactNode {
  return (
    <p className="wrap-anywhere min-w-0 font-medium">
      {preview && [preview.title, preview.version].filter(Boolean).join(" ")}
      {preview && (
        <span className="font-normal text-muted">
          {" "}
          · {policyTitles[preview.policy]}
          {preview.consequences.length === 0 && " · no cluster changes now"}
        </span>
      )}
    </p>
  );
}

export function EntryDialog({ entry, onSaved, onClose }: EntryDialogProps): ReactNode {
  const entries = useTRPCClient().admin.catalogue;
  const [typedName, setName] = useState(entry?.name ?? "");
  const [cni, setCni] = useState(entry?.cni ?? false);
  const content = entry && storedOf(entry);
  const wording = {
    title: entry?.title ?? "",
    description: entry?.description ?? "",
    policy: entry?.policy ?? "optional",
  };
  const form = useEdits(
    { ...wording, ...draftOf(content), ...(!entry && { source: "url" as const }), content },
    entry?.resourceVersion,
  );
  const { values, changed, resourceVersion, edit } = form;
  const name = typedName.trim();
  const edits = { title: changed.title, description: changed.description, policy: changed.policy };
  const change = usePreviewed({
    send: async ({ replace }, previewing) => {
      requireArchive(values, values.content);
      const request = { name, ...edits, ...requestOf(values, values.content), ...previewing };
      if (entry === undefined) return entries.create.mutate({ ...request, cni });
      return entries.update.mutate({ ...request, replace, resourceVersion });
    },
    onSaved: (saved) => {
      toast.success(`Saved ${saved.title}.`);
      onClose();
      onSaved?.(saved);
    },
    onError: form.onError,
  });
  const { error, preview } = change;
  const flags = [
    ...(cni && !entry ? ["--cni"] : []),
    ...Object.entries(edits).flatMap(([flag, value]) => (value === undefined ? [] : [`--${flag}`, value])),
    ...flagsOf(values, values.content),
    ...choiceFlags(change),
    ...(preview?.clustersLost.length ? ["--remove-from-clusters"] : []),
  ];
  return (
    <FormDialog
      wide
      title={entry ? `Change ${entry.title}` : "Add an entry"}
      description="It reaches every cluster that has the entry, whose admins can read what it makes."
      {...submission(change, "Save")}
      onClose={onClose}
      fields={["name", "title", "description", "policy", ...contentFields]}
      command={["admin", "catalogue", entry ? "update" : "create", name || "NAME", ...flags]}
    >
      <ReviewedForm change={change} summary={<EntrySummary preview={preview} />}>
        <div className="grid gap-4 sm:grid-cols-2">
          <Field label="Name" hint="As a cluster's spec names it." error={fieldError(error, "name")}>
            <Input
              required
              disabled={entry !== undefined}
              autoComplete="off"
              placeholder="e.g. log-agent"
              value={typedName}
              onChange={(event) => setName(event.target.value)}
            />
          </Field>
          <Field label="Title" error={fieldError(error, "title")}>
            <Input
              required={entry !== undefined}
              autoComplete="off"
              placeholder="The name"
              value={values.title}
              onChange={(event) => edit({ title: event.target.value })}
            />
          </Field>
          <Field label="Description" className="sm:col-span-2" error={fieldError(error, "description")}>
            <Input
              autoComplete="off"
              placeholder="One line for customers"
              value={values.description}
              onChange={(event) => edit({ description: event.target.value })}
            />
          </Field>
          <Field
            label="Policy"
            className="sm:col-span-2"
            hint={policyMeaning(values.policy, cni)}
            error={fieldError(error, "policy")}
          >
            <Select value={values.policy} onChange={(event) => edit({ policy: event.target.value as CataloguePolicy })}>
              <Options choices={policyTitles} />
            </Select>
          </Field>
        </div>
        {entry === undefined && (
          <Checkbox
            label="It is a CNI"
            hint="A cluster has one at a time. This cannot be changed later."
            checked={cni}
            onChange={(event) => setCni(event.target.checked)}
          />
        )}
        <ContentFields draft={values} stored={values.content} error={error} onEdit={edit} />
      </ReviewedForm>
    </FormDialog>
  );
}
