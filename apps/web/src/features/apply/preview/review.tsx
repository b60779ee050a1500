"use client";

import type { BundleView } from "@airfield/domain";
import { LoaderCircle, Pencil } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/button.tsx";
import { Checkbox } from "@/components/controls.tsx";
import type { FormDialogProps } from "@/components/dialog.tsx";
import { Notice } from "@/components/notice.tsx";
import { counted } from "@/features/console/parts.tsx";
import { Consequences, OutdatedPreview, Warnings } from "@/features/settings/plan.tsx";
import { contentTitle } from "../bundle-words.ts";
import { destroys, replaceable } from "./changes.ts";
import { Previews } from "./previews.tsx";
import type { Previewed } from "./use-previewed.ts";

type Content = Pick<BundleView, "chart" | "objects">;

function Replacements({ change }: { change: Previewed }): ReactNode {
  const names = replaceable(change.preview?.previews ?? [], change.previewedChoices.replace ?? []);
  if (names.length === 0) return null;
  const chosen = new Set(change.choices.replace);
  const choose = (replace: string[]): void => change.choose(replace.length > 0 ? { replace } : {});
  return (
    <Notice tone="warning" title={`${counted(names.length, "object")} can only be replaced`}>
      <p className="text-[13px]">
        An immutable field changes. What you tick is deleted, along with any pods of its own, and made anew.
      </p>
      <div className="-m-1 max-h-48 space-y-1.5 overflow-y-auto p-1 text-ink">
        {names.map((name) => (
          <Checkbox
            key={name}
            label={`Replace ${name}`}
            checked={chosen.has(name)}
            onChange={() => choose(names.filter((other) => chosen.has(other) !== (other === name)))}
          />
        ))}
      </div>
      {names.length > 1 && (
        <Button size="sm" className="text-ink" onClick={() => choose(chosen.size < names.length ? names : [])}>
          {chosen.size < names.length ? "Tick all" : "Tick none"}
        </Button>
      )}
    </Notice>
  );
}

export function ContentSummary({
  after,
  before,
}: {
  after?: Content | undefined;
  before?: Content | undefined;
}): ReactNode {
  const [was, is] = [before && contentTitle(before), after && contentTitle(after)];
  return (
    <p className="wrap-anywhere min-w-0 font-medium">
      {after && `${was && was !== is ? `${was} → ` : ""}${is}`}
      {after && <span className="font-normal text-muted"> · {counted(after.objects, "object")}</span>}
    </p>
  );
}

/** The button that was pressed is disabled meanwhile, and a second Enter must not make the change unread. */
function takeFocus(section: HTMLElement | null): void {
  section?.focus({ preventScroll: true });
}

export function isReviewing({ asking, preview }: Previewed): boolean {
  return asking || preview !== undefined;
}

export function Review({ change }: { change: Previewed }): ReactNode {
  const { preview, asking } = change;
  if (!isReviewing(change)) return null;
  return (
    <section ref={takeFocus} tabIndex={-1} aria-label="Preview" aria-busy={asking} className="space-y-3 outline-none">
      {preview ? (
        <>
          <Consequences sentences={preview.consequences} />
          <Previews previews={preview.previews} />
          <Replacements change={change} />
          <Warnings warnings={preview.warnings} />
          {change.overtaken && <OutdatedPreview />}
        </>
      ) : (
        <p role="status" className="flex items-center justify-center gap-2 rounded-lg border px-4 py-10 text-muted">
          <LoaderCircle className="size-4 shrink-0 motion-safe:animate-spin" />
          Trying the change in each cluster. Nothing is written yet.
        </p>
      )}
    </section>
  );
}

interface ReviewedFormProps {
  change: Previewed;
  summary: ReactNode;
  children: ReactNode;
}

/** A form's fields, which make way for their review and keep what was typed. */
export function ReviewedForm({ change, summary, children }: ReviewedFormProps): ReactNode {
  const reviewing = isReviewing(change);
  return (
    <>
      {reviewing && (
        <div className="flex items-center justify-between gap-3">
          {summary}
          <Button size="sm" disabled={change.saving} onClick={change.reset}>
            <Pencil /> Edit
          </Button>
        </div>
      )}
      <Review change={change} />
      <div hidden={reviewing} className="flex flex-col gap-4">
        {children}
      </div>
    </>
  );
}

type Submission = Pick<FormDialogProps, "submitLabel" | "onSubmit" | "busy" | "disabled" | "danger" | "error">;

/** For the dialog around a `Review`. A dry run changes nothing, so the dialog may be closed during one. */
export function submission(change: Previewed, label: string): Submission {
  const { current, preview, asking } = change;
  const previews = preview?.previews ?? [];
  return {
    submitLabel: current || asking ? label : preview ? "Preview again" : "Preview",
    danger: current && (destroys(previews) || Boolean(preview?.clustersLost.length)),
    onSubmit: change.proceed,
    busy: change.saving,
    disabled: asking,
    error: change.error,
  };
}

export function choiceFlags({ choices: { replace = [], deleteClaims } }: Previewed): string[] {
  return [...replace.flatMap((name) => ["--replace", name]), ...(deleteClaims ? ["--delete-claims"] : [])];
}
