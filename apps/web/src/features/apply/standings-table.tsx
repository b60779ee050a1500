"use client";

import type { SetStatus } from "@airfield/domain";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type Column, Table } from "@/components/table.tsx";
import { ObjectsDialog, type OpenSet } from "./objects-dialog.tsx";
import { Message, Progress, StateBadge } from "./standing.tsx";

/** One set in one cluster. */
export interface Standing extends Omit<SetStatus, "name">, Omit<OpenSet, "failed"> {
  label: string;
}

export function StandingsTable({
  label,
  header,
  rows,
}: {
  label: string;
  header: string;
  rows: Standing[];
}): ReactNode {
  const [open, setOpen] = useState<OpenSet>();
  const columns: Column<Standing>[] = [
    {
      header,
      className: "w-full",
      cell: (row) => (
        <>
          <button
            type="button"
            className="wrap-anywhere flex cursor-pointer items-center gap-1 text-left font-medium after:absolute after:inset-0"
            onClick={() => setOpen({ ...row, failed: row.failed > 0 })}
          >
            {row.label} <ChevronRight aria-hidden className="size-3.5 shrink-0 text-muted" />
          </button>
          <Message text={row.message} />
        </>
      ),
    },
    { header: "State", cell: ({ state }) => <StateBadge state={state} /> },
    { header: "Objects", className: "md:min-w-52", cell: (row) => <Progress {...row} /> },
  ];
  return (
    <>
      <Table label={label} columns={columns} rows={rows} rowKey={({ cluster, set }) => `${cluster} ${set}`} />
      {open && <ObjectsDialog open={open} onClose={() => setOpen(undefined)} />}
    </>
  );
}
