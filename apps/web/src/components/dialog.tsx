"use client";

import { X } from "lucide-react";
import { Dialog as Primitive } from "radix-ui";
import { type ReactNode, useState } from "react";
import type { ErrorWording } from "@/api/errors.ts";
import { Button } from "./button.tsx";
import { cn } from "./class-names.ts";
import { CliHint } from "./cli-hint.tsx";
import { FormError } from "./field.tsx";
import { useLeaveGuard } from "./use-leave-guard.ts";

interface DialogProps {
  title: string;
  description?: ReactNode;
  wide?: boolean;
  /** A request is on its way. It cannot be called back and its answer may be a secret, so the dialog stays. */
  busy?: boolean;
  onClose: () => void;
  children?: ReactNode;
}

function focusedControl(): Element | null {
  // A menu's item is gone by the time the dialog closes; the menu's button is not.
  const menuButtonId = document.activeElement?.closest("[role=menu]")?.getAttribute("aria-labelledby");
  return menuButtonId ? document.getElementById(menuButtonId) : document.activeElement;
}

/** Open for as long as it is mounted, so its state starts afresh each time. */
export function Dialog({ title, description, wide, busy = false, onClose, children }: DialogProps): ReactNode {
  const [opener] = useState(focusedControl);
  useLeaveGuard(busy);
  return (
    <Primitive.Root open onOpenChange={onClose}>
      <Primitive.Portal>
        <Primitive.Overlay className="fixed inset-0 z-40 grid animate-appear grid-cols-1 items-start justify-items-center overflow-y-auto bg-black/50 p-3 sm:py-[10vh]">
          <Primitive.Content
            {...(description ? {} : { "aria-describedby": undefined })}
            // A stray click must not throw away what was typed, or a secret that is shown once.
            onInteractOutside={(event) => event.preventDefault()}
            onEscapeKeyDown={(event) => (busy || event.repeat) && event.preventDefault()}
            // A key that is held down would go on to confirm whatever comes next.
            onKeyDown={(event) =>
              event.repeat &&
              event.key === "Enter" &&
              !(event.target instanceof HTMLTextAreaElement) &&
              event.preventDefault()
            }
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
            <Button
              variant="ghost"
              size="icon"
              aria-label="Close"
              className="absolute top-4 right-4"
              disabled={busy}
              onClick={onClose}
            >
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

export interface FormDialogProps extends DialogProps, ErrorWording {
  submitLabel: string;
  onSubmit: () => void;
  busy: boolean;
  error: unknown;
  danger?: boolean;
  disabled?: boolean;
  /** The same action in the CLI. */
  command?: readonly string[];
}

export function FormDialog(props: FormDialogProps): ReactNode {
  const { submitLabel, onSubmit, error, fields, verbatim, danger, disabled, command, children, ...dialog } = props;
  const { busy, onClose } = dialog;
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
        <FormError error={error} fields={fields} verbatim={verbatim} />
        {command && <CliHint command={command} />}
        <DialogActions>
          <Button disabled={busy} onClick={onClose}>
            Cancel
          </Button>
          <Button type="submit" variant={danger ? "danger" : "primary"} busy={busy} disabled={disabled}>
            {submitLabel}
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
