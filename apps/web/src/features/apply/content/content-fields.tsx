"use client";

import { formatBytes, uploadLimits } from "@airfield/domain";
import { type ReactNode, useId } from "react";
import { fieldError } from "@/api/errors.ts";
import { Input } from "@/components/controls.tsx";
import { Field } from "@/components/field.tsx";
import {
  ChartArchiveField,
  ChartRefusal,
  ChartUrlFields,
  type ContentFieldsProps,
  ValuesField,
} from "./chart-fields.tsx";
import { type ContentDraft, keepsSource } from "./draft.ts";
import { YamlField } from "./yaml-field.tsx";

/** The fields of a request whose errors `ContentFields` shows. */
export const contentFields = ["manifest", "chart", "values", "namespace"];

const sources: [ContentDraft["source"], string][] = [
  ["manifest", "Plain YAML"],
  ["url", "Chart by URL"],
  ["archive", "Chart archive"],
];

function SourceChoice({ draft, onEdit }: ContentFieldsProps): ReactNode {
  const name = useId();
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1.5 font-medium text-[13px]">Content</legend>
      <div className="grid grid-cols-3 gap-1 rounded-lg bg-subtle p-1">
        {sources.map(([source, title]) => (
          <label
            key={source}
            className="relative grid place-items-center rounded-md px-1 py-1.5 text-center font-medium text-[13px] text-muted outline-accent has-checked:bg-surface has-checked:text-ink has-checked:shadow-xs has-checked:ring-1 has-checked:ring-line has-focus-visible:outline-2"
          >
            <input
              type="radio"
              name={name}
              className="absolute inset-0 size-full cursor-pointer opacity-0"
              checked={draft.source === source}
              onChange={() => onEdit({ source })}
            />
            {title}
          </label>
        ))}
      </div>
    </fieldset>
  );
}

function ManifestField({ draft, stored, error, onEdit }: ContentFieldsProps): ReactNode {
  const keeps = keepsSource(draft, stored);
  const limit = `YAML or JSON, up to ${formatBytes(uploadLimits.manifestBytes)}.`;
  return (
    <YamlField
      label="Manifests"
      hint={keeps ? `${limit} Leave it empty to keep the content. Objects that a new one lacks are removed.` : limit}
      placeholder={"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: example"}
      rows={8}
      required={!keeps}
      maxBytes={uploadLimits.manifestBytes}
      error={fieldError(error, "manifest")}
      value={draft.manifest}
      onChange={(manifest) => onEdit({ manifest })}
    />
  );
}

/** Manifests, or a Helm chart with its values. */
export function ContentFields(props: ContentFieldsProps): ReactNode {
  const { draft, error, onEdit } = props;
  const chart = draft.source !== "manifest";
  return (
    <>
      <SourceChoice {...props} />
      {draft.source === "manifest" && <ManifestField {...props} />}
      {draft.source === "url" && <ChartUrlFields {...props} />}
      {draft.source === "archive" && <ChartArchiveField {...props} />}
      <ChartRefusal error={error} />
      {chart && <ValuesField {...props} />}
      <Field
        label="Namespace"
        hint={chart ? "The release's. It is made if it is missing." : "For the objects that name none."}
        error={fieldError(error, "namespace")}
      >
        <Input
          autoComplete="off"
          placeholder="default"
          value={draft.namespace}
          onChange={(event) => onEdit({ namespace: event.target.value })}
        />
      </Field>
    </>
  );
}
