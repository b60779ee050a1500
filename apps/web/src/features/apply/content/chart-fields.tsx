"use client";

import { clusterFacts, formatBytes, uploadLimits } from "@airfield/domain";
import { type ReactNode, useId } from "react";
import { fieldError, issuesOf } from "@/api/errors.ts";
import { CodeBlock } from "@/components/code-block.tsx";
import { Checkbox, Input } from "@/components/controls.tsx";
import { Copyable } from "@/components/copy-button.tsx";
import { Disclosure } from "@/components/disclosure.tsx";
import { Field, FieldNote } from "@/components/field.tsx";
import { FileButton } from "@/components/file-button.tsx";
import { Notice } from "@/components/notice.tsx";
import { Attachment } from "./attachment.tsx";
import { type ContentDraft, keepsSource, type StoredContent } from "./draft.ts";
import { YamlField } from "./yaml-field.tsx";

export interface ContentFieldsProps {
  draft: ContentDraft;
  /** Undefined for new content. */
  stored: StoredContent | undefined;
  error: unknown;
  onEdit(edits: Partial<ContentDraft>): void;
}

export function ChartUrlFields({ draft, error, onEdit }: ContentFieldsProps): ReactNode {
  const bound = (name: "url" | "version" | "username" | "password"): Parameters<typeof Input>[0] => ({
    autoComplete: "off",
    value: draft[name],
    onChange: (event) => onEdit({ [name]: event.target.value }),
  });
  return (
    <>
      <div className="grid gap-4 sm:grid-cols-[1fr_10rem]">
        <Field
          label="Chart URL"
          hint="A repository followed by the chart's name, an oci:// address, or an archive's URL."
          error={fieldError(error, "chart.url")}
        >
          <Input required placeholder="e.g. https://charts.example.test/shop" {...bound("url")} />
        </Field>
        <Field label="Version" hint="Or a range, as ^1.2." error={fieldError(error, "chart.version")}>
          <Input placeholder="Newest stable" {...bound("version")} />
        </Field>
      </div>
      <div className="rounded-lg border">
        <Disclosure title="Credentials" hint="Used for this fetch, and not kept">
          <div className="grid gap-4 sm:grid-cols-2">
            <Field label="Username" error={fieldError(error, "chart.username")}>
              <Input {...bound("username")} />
            </Field>
            <Field label="Password or token" error={fieldError(error, "chart.password")}>
              {/* Otherwise a browser fills in the portal's own password, which would go to the repository. */}
              <Input {...bound("password")} type="password" autoComplete="new-password" />
            </Field>
          </div>
        </Disclosure>
      </div>
    </>
  );
}

function base64Of(bytes: Uint8Array): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(new Blob([bytes.slice()]));
  });
}

export function ChartArchiveField({ draft, stored, error, onEdit }: ContentFieldsProps): ReactNode {
  const noteId = useId();
  const { archive } = draft;
  const kept = keepsSource(draft, stored) && !archive && stored?.chart;
  const limit = `The .tgz file that helm package makes, up to ${formatBytes(uploadLimits.archiveBytes)}.`;
  return (
    <fieldset aria-describedby={noteId} className="min-w-0 space-y-2">
      <legend className="font-medium text-[13px]">Archive</legend>
      {archive && (
        <Attachment name={archive.fileName} bytes={archive.bytes} onRemove={() => onEdit({ archive: null })} />
      )}
      <FileButton
        label="Choose an archive"
        maxBytes={uploadLimits.archiveBytes}
        onRead={async (bytes, fileName) =>
          onEdit({ archive: { fileName, bytes: bytes.length, base64: await base64Of(bytes) } })
        }
      />
      <FieldNote
        id={noteId}
        hint={kept ? `${limit} Without one, ${kept.name} ${kept.version} stays.` : limit}
        error={fieldError(error, "chart.archive")}
      />
    </fieldset>
  );
}

function showAtOnce(element: HTMLElement | null): void {
  element?.focus();
}

/** Helm's message has file names, lines and columns, so it is shown as Helm wrote it. */
export function ChartRefusal({ error }: { error: unknown }): ReactNode {
  const messages = issuesOf(error).flatMap(({ field, message }) => (field === "chart" ? [message] : []));
  if (messages.length === 0) return null;
  return (
    <div ref={showAtOnce} tabIndex={-1} className="outline-none">
      <Notice tone="danger" title="The chart was refused, and nothing was saved">
        <CodeBlock text={messages.join("\n")} label="the message" />
      </Notice>
    </div>
  );
}

function Facts(): ReactNode {
  return (
    <div className="rounded-lg border">
      <Disclosure title="Cluster facts" hint="For use in the values">
        <dl className="grid items-baseline gap-x-4 sm:grid-cols-[auto_1fr] sm:gap-y-2">
          {Object.entries(clusterFacts).map(([name, description]) => (
            <div key={name} className="contents">
              <dt className="min-w-0">
                <Copyable text={`<<cluster.${name}>>`} label={`the fact ${name}`} />
              </dt>
              <dd className="text-muted text-xs max-sm:mb-2.5">{description}</dd>
            </div>
          ))}
        </dl>
      </Disclosure>
    </div>
  );
}

export function ValuesField({ draft, stored, error, onEdit }: ContentFieldsProps): ReactNode {
  const hint = stored?.hasValues
    ? "The stored values are sealed. Leave this empty to keep them; what you write replaces all of them."
    : "YAML, laid over the chart's own. They are sealed and never shown again.";
  return (
    <>
      {!draft.removeValues && (
        <YamlField
          label="Values"
          hint={hint}
          placeholder={stored?.hasValues ? "The stored values stay" : "replicas: 2\npodCidr: <<cluster.podCidr>>"}
          rows={5}
          maxBytes={uploadLimits.valuesBytes}
          error={fieldError(error, "values")}
          value={draft.values}
          onChange={(values) => onEdit({ values })}
        />
      )}
      {(stored?.hasValues || draft.removeValues) && (
        <Checkbox
          label="Use only the chart's defaults"
          hint="The new revision has none of the stored values."
          checked={draft.removeValues}
          onChange={(event) => onEdit({ removeValues: event.target.checked })}
        />
      )}
      {!draft.removeValues && <Facts />}
    </>
  );
}
