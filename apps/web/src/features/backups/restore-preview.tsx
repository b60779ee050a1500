"use client";

import { describeRestorePreview, type RestorePreview as Preview } from "@airfield/domain";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { describeError } from "@/api/errors.ts";
import { Notice } from "@/components/notice.tsx";
import { ScrollList } from "@/features/console/parts.tsx";

type DryRun = () => Promise<{ preview: Preview | null }>;

/** `shown` is for the dialog, which should not be submitted while it is `pending`. */
export function useRestorePreview(key: unknown[], dryRun: DryRun): { shown: ReactNode; pending: boolean } {
  // It reads the whole backup, so it is asked for once.
  const once = { retry: false, gcTime: 0, staleTime: Number.POSITIVE_INFINITY, meta: { live: false } };
  const { data, error, isPending } = useQuery({ queryKey: ["restore preview", ...key], queryFn: dryRun, ...once });
  const sections = data?.preview ? describeRestorePreview(data.preview) : [];
  const shown = (
    <div aria-live="polite" className="space-y-2">
      {isPending && <p className="text-muted">Looking for accounts and bindings that will return…</p>}
      {error && (
        <Notice tone="warning" title="There is no preview">
          {describeError(error)}
        </Notice>
      )}
      {sections.map(({ heading, lines }) => (
        <div key={heading} className="space-y-1.5">
          <p className={lines.length > 0 ? "font-medium" : "text-muted"}>{heading}</p>
          {lines.length > 0 && (
            <ScrollList label={heading}>
              {lines.map((line) => (
                <li key={line} className="wrap-anywhere">
                  {line}
                </li>
              ))}
            </ScrollList>
          )}
        </div>
      ))}
    </div>
  );
  return { shown, pending: isPending };
}
