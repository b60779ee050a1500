import type { ApiOutputs } from "@airfield/api";
import { isRecord, sameJson } from "@airfield/domain";
import { RefreshCw, TriangleAlert, Zap } from "lucide-react";
import type { ReactNode } from "react";
import { Notice } from "@/components/notice.tsx";
import { componentTitles } from "@/features/cluster-parts/titles.ts";

type ChangePlan = ApiOutputs["clusters"]["update"]["plan"];

const listed = new Intl.ListFormat("en-GB");

function linesOf(value: unknown): string[] {
  if (value === null || value === undefined) return [];
  const text = (entry: unknown): string => (typeof entry === "string" ? entry : JSON.stringify(entry));
  if (Array.isArray(value)) return value.map(text);
  return isRecord(value) ? Object.entries(value).map(([key, entry]) => `${key}: ${text(entry)}`) : [text(value)];
}

function Difference({ field, before, after }: ChangePlan["changes"][number]): ReactNode {
  const [had, wanted] = [linesOf(before), linesOf(after)];
  // Where only the order differs, both lists are shown whole.
  const reordered = sameJson(had.toSorted(), wanted.toSorted());
  const only = (sign: string, lines: string[], others: string[]): string =>
    lines
      .filter((line) => reordered || !others.includes(line))
      .map((line) => `${sign} ${line}`)
      .join("\n");
  const [removed, added] = [only("−", had, wanted), only("+", wanted, had)];
  return (
    <li className="wrap-anywhere whitespace-pre-wrap font-mono text-xs leading-5">
      <p className="bg-canvas px-3 py-1.5 text-muted">{field}</p>
      {removed && <del className="block bg-danger/8 px-3 py-1 text-danger no-underline">{removed}</del>}
      {added && <ins className="block bg-success/8 px-3 py-1 text-success no-underline">{added}</ins>}
    </li>
  );
}

export function Consequences({ sentences }: { sentences: readonly string[] }): ReactNode {
  if (sentences.length === 0) return null;
  return (
    <ul aria-label="Consequences" className="space-y-3">
      {sentences.map((sentence) => (
        <li key={sentence} className="wrap-anywhere flex gap-2">
          <TriangleAlert className="mt-0.5 size-4 shrink-0 text-warning" />
          {sentence}
        </li>
      ))}
    </ul>
  );
}

export function OutdatedPreview(): ReactNode {
  return (
    <Notice tone="warning" title="Something changed after this preview">
      Your change was not applied. Preview it again to see what it would do now.
    </Notice>
  );
}

/** The difference that a change makes, and all that follows from it. */
export function Plan({ plan: { changes, restarts, consequences } }: { plan: ChangePlan }): ReactNode {
  if (changes.length === 0) return <Consequences sentences={consequences} />;
  const Icon = restarts.length > 0 ? RefreshCw : Zap;
  return (
    <div className="space-y-3">
      <ul aria-label="Differences" className="divide-y overflow-hidden rounded-lg border">
        {changes.map((change) => (
          <Difference key={change.field} {...change} />
        ))}
      </ul>
      <p className="flex gap-2">
        <Icon className={`mt-0.5 size-4 shrink-0 ${restarts.length > 0 ? "text-warning" : "text-success"}`} />
        {restarts.length > 0
          ? `Restarts: ${listed.format(restarts.map((name) => componentTitles[name]))}.`
          : "Nothing restarts."}
        {restarts.includes("apiServer") && " A new API server is ready before the old one stops."}
      </p>
      <Consequences sentences={consequences} />
    </div>
  );
}

export function Warnings({ warnings }: { warnings: readonly string[] }): ReactNode {
  if (warnings.length === 0) return null;
  return (
    <Notice tone="warning" title={warnings.length === 1 ? "1 warning" : `${warnings.length} warnings`}>
      <ul className="list-disc space-y-1 pl-4 text-[13px]">
        {[...new Set(warnings)].map((warning) => (
          <li key={warning}>{warning}</li>
        ))}
      </ul>
    </Notice>
  );
}
