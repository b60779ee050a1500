"use client";

import { type BundleRevisionView, bundleLimits, type Page } from "@airfield/domain";
import { Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { cn } from "@/components/class-names.ts";
import { CliHint } from "@/components/cli-hint.tsx";
import { type Loadable, QueryState } from "@/components/states.tsx";
import { RelativeTime } from "@/components/time.tsx";
import { counted } from "@/features/console/parts.tsx";
import { contentTitle } from "./bundle-words.ts";

interface RevisionsCardProps {
  /** The words of the CLI's command that lists them. */
  command: string[];
  query: Loadable<Page<BundleRevisionView>>;
  /** Undefined for a viewer who may not. */
  onRollBack: ((revision: number) => void) | undefined;
}

function Revision({
  item,
  onRollBack,
}: { item: BundleRevisionView } & Pick<RevisionsCardProps, "onRollBack">): ReactNode {
  const { revision, current, rolledBackTo, objects, hasValues, namespace, author, createdAt } = item;
  const content = [contentTitle(item), hasValues && "with values", namespace && `in ${namespace}`];
  return (
    <li className="group relative flex items-start gap-3 pb-5 last:pb-0">
      <span aria-hidden className="absolute top-2 -bottom-2 left-[4.5px] w-px bg-line group-last:hidden" />
      <span
        aria-hidden
        className={cn(
          "relative mt-1.5 size-2.5 shrink-0 rounded-full border-2 bg-surface",
          current && "border-accent bg-accent",
        )}
      />
      <div className="wrap-anywhere min-w-0 flex-1 space-y-0.5">
        <p className="flex flex-wrap items-center gap-x-2 font-medium">
          Revision {revision} {current && <Badge tone="info">Current</Badge>}{" "}
          {rolledBackTo !== null && <Badge>Rolled back to {rolledBackTo}</Badge>}
        </p>
        <p className="text-[13px]">
          {content.filter(Boolean).join(" ")} · {counted(objects, "object")}
        </p>
        <p className="text-muted text-xs">
          {author}, <RelativeTime time={createdAt} />
        </p>
      </div>
      {!current && onRollBack && (
        <Button size="sm" aria-label={`Roll back to revision ${revision}`} onClick={() => onRollBack(revision)}>
          <Undo2 /> Roll back
        </Button>
      )}
    </li>
  );
}

export function RevisionsCard({ command, query, onRollBack }: RevisionsCardProps): ReactNode {
  return (
    <Card
      title="Revisions"
      description={`The last ${bundleLimits.revisions} changes of its content are kept.`}
      footer={<CliHint command={command} />}
    >
      <QueryState query={query}>
        {({ items }) => (
          <ol>
            {items.map((item) => (
              <Revision key={item.revision} item={item} onRollBack={onRollBack} />
            ))}
          </ol>
        )}
      </QueryState>
    </Card>
  );
}
