"use client";

import type { Leftover } from "@airfield/domain";
import Link from "next/link";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { describeError, fieldError } from "@/api/errors.ts";
import { Input } from "@/components/controls.tsx";
import { Field } from "@/components/field.tsx";

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function datastorePath(id: string): string {
  return `/admin/datastores/${id}`;
}

export function DatastoreLink({ datastore }: { datastore: { id: string; name: string } }): ReactNode {
  return (
    <Link
      href={datastorePath(datastore.id)}
      className="underline decoration-line underline-offset-4 hover:decoration-ink"
    >
      {datastore.name}
    </Link>
  );
}

export interface Place {
  kind: "datastore" | "region";
  id: string;
  name: string;
}

export function placeOf({ datastore, region }: Pick<Leftover, "datastore" | "region">): string {
  return datastore ? `Datastore ${datastore.name}` : `Region ${region?.name}`;
}

/** The options of a mutation that has no form to show its outcome in. */
export function toasts(success: string): { onSuccess(): void; onError(error: unknown): void } {
  return { onSuccess: () => void toast.success(success), onError: (error) => void toast.error(describeError(error)) };
}

export function ReasonField(props: { value: string; onChange: (value: string) => void; error: unknown }): ReactNode {
  return (
    <Field label="Reason" hint="It goes on record with your name." error={fieldError(props.error, "reason")}>
      <Input
        required
        maxLength={500}
        autoComplete="off"
        value={props.value}
        onChange={(event) => props.onChange(event.target.value)}
      />
    </Field>
  );
}

export function reasonFlag(reason: string): string[] {
  return ["--reason", reason.trim() || "TEXT"];
}

/** A box of rows that scrolls, also by keyboard, once it is long. */
export function ScrollList({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <ul
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls has to take focus
      tabIndex={0}
      className="max-h-64 divide-y overflow-y-auto rounded-lg border text-[13px] [&>li]:px-3 [&>li]:py-2"
    >
      {children}
    </ul>
  );
}
