"use client";

import type { SetStatus } from "@airfield/domain";
import { ChevronRight } from "lucide-react";
import Link from "next/link";
import { type ReactNode, useState } from "react";
import { LongTable } from "@/components/long-table.tsx";
import type { Column } from "@/components/table.tsx";
import { HelmHookActions } from "./helm-hook-actions.tsx";
import { ObjectsDialog, type OpenSet } from "./objects-dialog.tsx";
import { HealthBadge, Message, Progress, StateBadge } from "./standing.tsx";
import { ails } from "./verdict.ts";

/** One set in one cluster. */
export interface Standing extends Omit<SetStatus, "name">, Omit<OpenSet, "ailing"> {
  label: string;
  link?: { href: string; label: string } | undefined;
}

function Remarks({ cluster, set, state, message, health, awaitsHelmHook }: Standing): ReactNode {
  // Until a set is applied, its health only repeats its state.
  const tellsMore = state === "applied" || health.state === "unhealthy";
  return (
    <>
      <Message text={message} />
      {tellsMore && <Message text={health.message} />}
      {awaitsHelmHook && (
        <div className="mt-2 flex flex-wrap gap-2">
          <HelmHookActions cluster={cluster} set={set} failed={state === "failed"} />
        </div>
      )}
    </>
  );
}

export function StandingsTable(props: { label: string; header: string; rows: Standing[] }): ReactNode {
  const { label, header, rows } = props;
  const [open, setOpen] = useState<OpenSet>();
  const columns: Column<Standing>[] = [
    {
      header,
      className: "w-full",
      cell: (row) => (
        <>
          <div className="flex flex-wrap items-baseline gap-x-3">
            <button
              type="button"
              className="wrap-anywhere flex cursor-pointer items-center gap-1 text-left font-medium after:absolute after:inset-0"
              onClick={() => setOpen({ ...row, ailing: ails(row) })}
            >
              {row.label} <ChevronRight aria-hidden className="size-3.5 shrink-0 text-muted" />
            </button>
            {row.link && (
              <Link
                href={row.link.href}
                prefetch={false}
                className="relative py-1 text-muted text-xs underline underline-offset-2 hover:text-ink"
              >
                {row.link.label}
              </Link>
            )}
          </div>
          <Remarks {...row} />
        </>
      ),
    },
    { header: "State", cell: ({ state }) => <StateBadge state={state} /> },
    { header: "Health", cell: ({ health }) => <HealthBadge health={health} /> },
    { header: "Objects", className: "md:min-w-52", cell: (row) => <Progress {...row} /> },
  ];
  return (
    <>
      <LongTable label={label} columns={columns} rows={rows} rowKey={({ cluster, set }) => `${cluster} ${set}`} />
      {open && <ObjectsDialog open={open} onClose={() => setOpen(undefined)} />}
    </>
  );
}
