"use client";

import { type ReactNode, useState } from "react";
import { Input } from "./controls.tsx";
import { FormDialog, type FormDialogProps } from "./dialog.tsx";
import { Field } from "./field.tsx";

/** For what cannot be undone: the action stays disabled until `expected` is typed. */
export function ConfirmDialog({ expected, children, ...dialog }: FormDialogProps & { expected: string }): ReactNode {
  const [typed, setTyped] = useState("");
  return (
    <FormDialog danger {...dialog} disabled={dialog.disabled || typed.trim() !== expected}>
      {children}
      <Field label={`Type ${expected} to confirm`}>
        <Input autoComplete="off" value={typed} onChange={(event) => setTyped(event.target.value)} />
      </Field>
    </FormDialog>
  );
}
