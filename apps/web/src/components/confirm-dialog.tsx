"use client";

import { type ReactNode, useState } from "react";
import { Input } from "./controls.tsx";
import { FormDialog, type FormDialogProps } from "./dialog.tsx";
import { Field } from "./field.tsx";

interface ConfirmDialogProps extends FormDialogProps {
  expected: string;
  /** For a dialog whose other controls are seldom changed, so that typing can begin at once. */
  focusConfirmation?: boolean;
}

/** For what cannot be undone: the action stays disabled until `expected` is typed. */
export function ConfirmDialog({ expected, focusConfirmation, children, ...dialog }: ConfirmDialogProps): ReactNode {
  const [typed, setTyped] = useState("");
  return (
    <FormDialog danger {...dialog} disabled={dialog.disabled || typed.trim() !== expected}>
      {children}
      <Field label={`Type ${expected} to confirm`}>
        <Input
          autoFocus={focusConfirmation}
          autoComplete="off"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
      </Field>
    </FormDialog>
  );
}
