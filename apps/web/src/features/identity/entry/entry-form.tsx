"use client";

import { passwordLength } from "@airfield/domain";
import { type ReactNode, useState } from "react";
import { fieldError } from "@/api/errors.ts";
import { Button } from "@/components/button.tsx";
import { Checkbox, Input } from "@/components/controls.tsx";
import { Field, FormError } from "@/components/field.tsx";

interface EntryFormProps {
  submitLabel: string;
  onSubmit: (value: (name: string) => string) => void;
  mutation: { isPending: boolean; isSuccess: boolean; error: unknown };
  children?: ReactNode;
}

/** Reads its controls when it is sent, so what was typed or autofilled before the script arrived is kept. */
export function EntryForm({ submitLabel, onSubmit, mutation, children }: EntryFormProps): ReactNode {
  return (
    <form
      method="post"
      className="flex flex-col gap-4"
      onSubmit={(event) => {
        event.preventDefault();
        const data = new FormData(event.currentTarget);
        onSubmit((name) => String(data.get(name) ?? ""));
      }}
    >
      {children}
      <FormError error={mutation.error} fields={["email", "name", "password"]} />
      <Button type="submit" variant="primary" busy={mutation.isPending || mutation.isSuccess}>
        {submitLabel}
      </Button>
    </form>
  );
}

export function EmailField({ error, fixed }: { error: unknown; fixed?: string }): ReactNode {
  return (
    <Field label="Email" error={fieldError(error, "email")}>
      <Input
        name="email"
        type="email"
        autoComplete="username"
        required
        defaultValue={fixed}
        readOnly={fixed !== undefined}
        className={fixed && "bg-subtle text-muted"}
      />
    </Field>
  );
}

export function NewPasswordField({
  error,
  onChange,
}: {
  error: unknown;
  onChange?: (text: string) => void;
}): ReactNode {
  const [shown, setShown] = useState(false);
  return (
    <div className="space-y-2">
      <Field
        label="New password"
        hint={`At least ${passwordLength.min} characters.`}
        error={fieldError(error, "password")}
      >
        <Input
          name="password"
          type={shown ? "text" : "password"}
          autoComplete="new-password"
          required
          onChange={(event) => onChange?.(event.target.value)}
        />
      </Field>
      <Checkbox label="Show it" checked={shown} onChange={(event) => setShown(event.target.checked)} />
    </div>
  );
}
