"use client";

import { X } from "lucide-react";
import { Dialog as Primitive } from "radix-ui";
import { type ReactNode, useState } from "react";
import { Button } from "./button.tsx";
import { cn } from "./class-names.ts";
import { CliHint } from "./cli-hint.tsx";
import { FormError } from "./field.tsx";

interface DialogProps {
  title: string;
  description?: ReactNode;
  wide?: boolean;
  onClose: () => void;
  children?: ReactNode;
}

function focusedControl(): Element | null {
  // A menu's item is gone by the time the dialog closes; the menu's button is not.
  const menuButtonId = document.activeElement?.closest("[role=menu]")?.getAttribute("aria-labelledby");
  return menuButtonId ? document.getElementById(menuButtonId) : document.activeElement;
}

/** Open for as long as it is mounted, so its state starts afresh each time. */
export function Dialog({ title, description, wide, onClose, children }: DialogProps): ReactNode {
  const [opener] = useState(focusedControl);
  return (
    <Primitive.Root open onOpenChange={onClose}>
      <Primitive.Portal>
        <Primitive.Overlay className="fixed inset-0 z-40 grid animate-appear grid-cols-1 items-start justify-items-center overflow-y-auto bg-black/50 p-3 sm:py-[10vh]">
          <Primitive.Content
            {...(description ? {} : { "aria-describedby": undefined })}
            // A stray click must not throw away what was typed, or a secret that is shown once.
            onInteractOutside={(event) => event.preventDefault()}
            onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
            className={cn(
              "relative flex w-full flex-col gap-4 rounded-xl border bg-surface p-5 shadow-2xl outline-none",
              wide ? "max-w-2xl" : "max-w-lg",
            )}
          >
            <div className="wrap-anywhere space-y-1 pr-8">
              <Primitive.Title className="font-semibold text-base">{title}</Primitive.Title>
              {description && <Primitive.Description className="text-muted">{description}</Primitive.Description>}
            </div>
            {children}
            <Button variant="ghost" size="icon" aria-label="Close" className="absolute top-4 right-4" onClick={onClose}>
              <X />
            </Button>
          </Primitive.Content>
        </Primitive.Overlay>
      </Primitive.Portal>
    </Primitive.Root>
  );
}

export function DialogActions({ children }: { children: ReactNode }): ReactNode {
  return <div className="flex flex-wrap justify-end gap-2 pt-1">{children}</div>;
}

export interface FormDialogProps extends DialogProps {
  submitLabel: string;
  onSubmit: () => void;
  busy: boolean;
  error: unknown;
  /** The fields that show their own errors. */
  fields?: readonly string[];
  danger?: boolean;
  disabled?: boolean;
  /** The same action in the CLI. */
  command?: readonly string[];
}

export function FormDialog(props: FormDialogProps): ReactNode {
  const { submitLabel, onSubmit, busy, error, fields, danger, disabled, command, children, ...dialog } = props;
  return (
    <Dialog {...dialog}>
      <form
        className="flex flex-col gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          // React passes events up through portals, to any form around the dialog.
          event.stopPropagation();
          onSubmit();
        }}
      >
        {children}
        <FormError error={error} fields={fields} />
        {command && <CliHint command={command} />}
        <DialogActions>
          <Button onClick={dialog.onClose}>Cancel</Button>
          <Button type="submit" variant={danger ? "danger" : "primary"} busy={busy} disabled={disabled}>
            {submitLabel}
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
