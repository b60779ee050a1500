"use client";

import { describeRestorePreview, type RestorePreview as Preview } from "@airfield/domain";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { describeError, isOvertaken } from "@/api/errors.ts";
import { Notice } from "@/components/notice.tsx";
import { ScrollList } from "@/features/console/parts.tsx";

type DryRun = () => Promise<{ preview: Preview | null; previewDigest: string | null }>;

interface ShownPreview {
  shown: ReactNode;
  pending: boolean;
  /** For the restore, which is then refused if it would do anything else. */
  previewDigest: string | undefined;
  /** Previews again after such a refusal. */
  onError(error: unknown): void;
}

export function useRestorePreview(key: unknown[], dryRun: DryRun): ShownPreview {
  const [round, setRound] = useState(0);
  // It reads the whole backup, so it is asked for once.
  const once = { retry: false, gcTime: 0, staleTime: Number.POSITIVE_INFINITY, meta: { live: false } };
  const { data, error, isPending } = useQuery({
    queryKey: ["restore preview", round, ...key],
    queryFn: dryRun,
    ...once,
  });
  const sections = data?.preview ? describeRestorePreview(data.preview) : [];
  const shown = (
    <div aria-live="polite" className="space-y-2">
      {round > 0 && (
        <Notice tone="warning" title="Something changed after the preview">
          Nothing was restored. This is what would return now.
        </Notice>
      )}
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
  const onError = (refusal: unknown): void => setRound((before) => before + Number(isOvertaken(refusal)));
  return { shown, pending: isPending, previewDigest: data?.previewDigest ?? undefined, onError };
}
