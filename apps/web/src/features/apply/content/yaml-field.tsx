"use client";

import { decodeManifest } from "@airfield/manifest";
import { type ClipboardEvent, type ReactNode, useId, useMemo } from "react";
import { Textarea } from "@/components/controls.tsx";
import { Field, FieldNote } from "@/components/field.tsx";
import { FileButton } from "@/components/file-button.tsx";
import { Attachment } from "./attachment.tsx";
import { noYaml, type Yaml } from "./draft.ts";

/** A browser takes seconds to lay out megabytes in a text box, and again at every key. */
const longestEditable = 100_000;

interface YamlFieldProps {
  label: string;
  hint: string;
  placeholder: string;
  rows: number;
  maxBytes: number;
  required?: boolean;
  error: string | undefined;
  value: Yaml;
  onChange(value: Yaml): void;
}

function LongYaml({ label, hint, error, value, onChange }: YamlFieldProps): ReactNode {
  const noteId = useId();
  const bytes = useMemo(() => new Blob([value.text]).size, [value.text]);
  return (
    <fieldset aria-describedby={noteId} className="min-w-0 space-y-1.5">
      <legend className="font-medium text-[13px]">{label}</legend>
      <Attachment name={value.fileName ?? "Pasted text"} bytes={bytes} onRemove={() => onChange(noYaml)} />
      <FieldNote id={noteId} hint={hint} error={error} />
    </fieldset>
  );
}

export function YamlField(props: YamlFieldProps): ReactNode {
  const { label, hint, error, placeholder, rows, maxBytes, required, value, onChange } = props;

  function interceptLong(event: ClipboardEvent<HTMLTextAreaElement>): void {
    const { value: had, selectionStart, selectionEnd } = event.currentTarget;
    const text = had.slice(0, selectionStart) + event.clipboardData.getData("text/plain") + had.slice(selectionEnd);
    if (text.length <= longestEditable) return;
    event.preventDefault();
    onChange({ text, fileName: null });
  }

  return (
    <div className="space-y-2">
      {value.text.length > longestEditable ? (
        <LongYaml {...props} />
      ) : (
        <Field label={label} hint={hint} error={error}>
          <Textarea
            required={required}
            rows={rows}
            wrap="off"
            className="font-mono text-[13px]"
            placeholder={placeholder}
            value={value.text}
            onPaste={interceptLong}
            onChange={({ target }) => onChange(target.value === "" ? noYaml : { ...value, text: target.value })}
          />
        </Field>
      )}
      <FileButton
        label={`Choose a file of ${label.toLowerCase()}`}
        maxBytes={maxBytes}
        onRead={(bytes, fileName) => onChange({ text: decodeManifest(bytes, maxBytes), fileName })}
      />
    </div>
  );
}
