"use client";

import { ChevronDown, Search } from "lucide-react";
import { type ComponentProps, type ReactNode, useEffect, useId, useState } from "react";
import { cn } from "./class-names.ts";
import { FieldNote } from "./field.tsx";

const control =
  "w-full min-w-0 rounded-md border bg-surface px-3 shadow-xs placeholder:text-muted/65 focus-visible:-outline-offset-1 disabled:bg-subtle disabled:text-muted aria-invalid:border-danger aria-invalid:outline-danger max-sm:text-base";

export function Input({ className, ...props }: ComponentProps<"input">): ReactNode {
  return <input spellCheck={false} autoCapitalize="none" className={cn(control, "h-9", className)} {...props} />;
}

export function Textarea({ className, ...props }: ComponentProps<"textarea">): ReactNode {
  return (
    <textarea
      spellCheck={false}
      autoCapitalize="none"
      rows={3}
      className={cn(control, "block py-2", className)}
      {...props}
    />
  );
}

export function Select({ className, ...props }: ComponentProps<"select">): ReactNode {
  return (
    <span className={cn("relative block", className)}>
      <select className={cn(control, "h-9 appearance-none pr-8")} {...props} />
      <ChevronDown className="pointer-events-none absolute top-2.5 right-2.5 size-4 text-muted" />
    </span>
  );
}

/** For a `Select`, from each value to its title. */
export function Options({ choices }: { choices: Record<string, string> }): ReactNode {
  return Object.entries(choices).map(([value, title]) => (
    <option key={value} value={value}>
      {title}
    </option>
  ));
}

export function Checkbox({
  label,
  hint,
  error,
  ...props
}: ComponentProps<"input"> & { label: string; hint?: string; error?: string }): ReactNode {
  const id = useId();
  const note = error ?? hint;
  return (
    <div className="flex gap-2.5">
      <input
        id={id}
        type="checkbox"
        aria-invalid={error ? true : undefined}
        aria-describedby={note && `${id}-hint`}
        className="mt-0.5 size-4 shrink-0 accent-accent"
        {...props}
      />
      <div>
        <label htmlFor={id} className="font-medium text-[13px]">
          {label}
        </label>
        <FieldNote id={`${id}-hint`} hint={hint} error={error} />
      </div>
    </div>
  );
}

const typingPauseMs = 200;

/** `onSearch` must keep its identity between renders, as a state setter does. */
export function SearchInput({ label, onSearch }: { label: string; onSearch: (text: string) => void }): ReactNode {
  const [text, setText] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => onSearch(text.trim()), typingPauseMs);
    return () => clearTimeout(timer);
  }, [text, onSearch]);
  return (
    <span className="relative block min-w-40 flex-1">
      <Search className="pointer-events-none absolute top-2.5 left-3 size-4 text-muted" />
      <Input
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={63}
        className="pl-9"
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
    </span>
  );
}
