"use client";

import { Slot } from "radix-ui";
import { type ReactNode, useEffect, useId, useRef } from "react";
import { describeError, type ErrorWording } from "@/api/errors.ts";
import { cn } from "./class-names.ts";
import { Notice } from "./notice.tsx";

interface FieldProps {
  label: string;
  hint?: ReactNode;
  error?: string;
  className?: string;
  /** One control. */
  children: ReactNode;
}

/** An error takes the hint's place. */
export function FieldNote({ id, hint, error }: Pick<FieldProps, "hint" | "error"> & { id: string }): ReactNode {
  const note = error ?? hint;
  if (!note) return null;
  return (
    <p
      id={id}
      role={error ? "alert" : undefined}
      className={cn("wrap-anywhere whitespace-pre-line text-xs", error ? "text-danger" : "text-muted")}
    >
      {note}
    </p>
  );
}

export function Field({ label, hint, error, className, children }: FieldProps): ReactNode {
  const id = useId();
  const note = error ?? hint;
  return (
    <div className={cn("min-w-0 space-y-1.5", className)}>
      <label htmlFor={id} className="block font-medium text-[13px]">
        {label}
      </label>
      <Slot.Root id={id} aria-invalid={error ? true : undefined} aria-describedby={note ? `${id}-note` : undefined}>
        {children}
      </Slot.Root>
      <FieldNote id={`${id}-note`} hint={hint} error={error} />
    </div>
  );
}

/** Shows whatever part of an error the form's own `fields` do not, and moves to the first refused field. */
export function FormError({ error, ...wording }: ErrorWording & { error: unknown }): ReactNode {
  const anchor = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!error) return;
    const refused = anchor.current?.closest("form")?.querySelector<HTMLElement>("[aria-invalid=true]");
    refused?.closest("details")?.setAttribute("open", "");
    if (refused) refused.focus();
    else anchor.current?.scrollIntoView({ block: "nearest" });
  }, [error]);

  if (!error) return null;
  const text = describeError(error, wording);
  return (
    <div ref={anchor} hidden={text === ""}>
      {text && <Notice tone="danger" title={text} />}
    </div>
  );
}
