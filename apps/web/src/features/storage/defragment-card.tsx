"use client";

import { type DatastoreView, type Defragmentation, formatBytes, freedBytes } from "@airfield/domain";
import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Badge, type Tone } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { QueryState } from "@/components/states.tsx";
import { type Column, Table } from "@/components/table.tsx";
import { RelativeTime } from "@/components/time.tsx";
import { toasts } from "@/features/console/parts.tsx";

const looks: Record<Defragmentation["state"], [Tone, string]> = {
  waiting: ["neutral", "Waiting"],
  running: ["info", "Running"],
  done: ["success", "Done"],
  failed: ["danger", "Failed"],
};

const columns: Column<Defragmentation>[] = [
  { header: "Started", cell: ({ createdAt }) => <RelativeTime time={createdAt} /> },
  { header: "By", cell: ({ requestedBy }) => requestedBy },
  {
    header: "State",
    cell: ({ state, message }) => (
      <>
        <Badge dot tone={looks[state][0]}>
          {looks[state][1]}
        </Badge>
        {message && <p className="wrap-anywhere mt-1 text-muted">{message}</p>}
      </>
    ),
  },
  { header: "Members done", cell: ({ members }) => members.map(({ name }) => name).join(", ") || "None" },
  { header: "Freed", cell: (run) => formatBytes(freedBytes(run)), className: "text-right tabular-nums" },
];

export function DefragmentCard({ datastore: { id, name, state } }: { datastore: DatastoreView }): ReactNode {
  const { datastores } = useTRPC().admin;
  const runs = useQuery(datastores.defragmentations.queryOptions({ datastore: id }));
  const start = useMutation(datastores.defragment.mutationOptions(toasts(`${name} is being defragmented.`)));
  const open = runs.data?.items.some(({ finishedAt }) => finishedAt === null) ?? false;
  return (
    <Card
      flush
      title="Defragmentation"
      description="Gives free space back, one member at a time. A store with a single member pauses meanwhile."
      actions={
        <Button
          size="sm"
          busy={start.isPending || open}
          disabled={state === "lost"}
          onClick={() => start.mutate({ datastore: id })}
        >
          Defragment now
        </Button>
      }
      footer={<CliHint command={["admin", "datastore", "defragment", name, "--wait"]} />}
    >
      {runs.data?.items.length !== 0 && (
        <QueryState query={runs}>
          {({ items }) => <Table label="Defragmentations" rows={items} rowKey={(run) => run.id} columns={columns} />}
        </QueryState>
      )}
    </Card>
  );
}
