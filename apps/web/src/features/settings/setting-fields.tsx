"use client";

import type { ClusterView } from "@airfield/domain";
import type { ChangeEvent, ReactNode } from "react";
import { fieldError } from "@/api/errors.ts";
import { Checkbox, Input, Options, Select, Textarea } from "@/components/controls.tsx";
import { Field } from "@/components/field.tsx";
import { type Edits, type Setting, storedText } from "./change.ts";
import { onOff } from "./formats.ts";

interface SettingFieldProps {
  setting: Setting;
  text: string;
  error: string | undefined;
  /** Whether it fills its row. */
  wide: boolean;
  onChange: (text: string) => void;
}

function SettingField({ setting, text, error, wide, onChange }: SettingFieldProps): ReactNode {
  const { label, hint, format, choices, placeholder } = setting;
  if (format === onOff) {
    return (
      <Checkbox
        label={label}
        hint={hint}
        error={error}
        checked={text !== ""}
        onChange={() => onChange(text ? "" : "on")}
      />
    );
  }
  const bound = {
    value: text,
    onChange: (event: ChangeEvent<{ value: string }>): void => onChange(event.target.value),
  };
  const rows = Math.min(16, Math.max(2, (text || (placeholder ?? "")).split("\n").length));
  const typed = format.multiline ? (
    <Textarea {...bound} rows={rows} placeholder={placeholder} className="font-mono text-[13px]" />
  ) : (
    <Input {...bound} autoComplete="off" placeholder={placeholder} />
  );
  return (
    <Field label={label} hint={hint} error={error} className={wide ? "sm:col-span-2" : undefined}>
      {choices ? (
        <Select {...bound}>
          <Options choices={choices} />
        </Select>
      ) : (
        typed
      )}
    </Field>
  );
}

interface SettingFieldsProps {
  settings: readonly Setting[];
  cluster?: ClusterView;
  edits: Edits;
  onEdit: (edits: Edits) => void;
  error: unknown;
  disabled?: boolean;
}

export function SettingFields({ settings, cluster, edits, onEdit, error, disabled }: SettingFieldsProps): ReactNode {
  return (
    <fieldset
      disabled={disabled}
      className="grid min-w-0 gap-x-5 gap-y-4 disabled:**:placeholder:text-transparent sm:grid-cols-2"
    >
      {settings.map((setting, index) => (
        <SettingField
          key={setting.field}
          setting={setting}
          text={edits[setting.field] ?? storedText(setting, cluster)}
          error={fieldError(error, setting.field)}
          wide={index === settings.length - 1 && index % 2 === 0}
          onChange={(text) => onEdit({ ...edits, [setting.field]: text })}
        />
      ))}
    </fieldset>
  );
}
