"use client";

import { isCancellable, type MoveView, transferPhaseTitles } from "@airfield/domain";
import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { inPortalWords } from "@/api/portal-words.ts";
import { useTRPC, useTRPCClient } from "@/api/trpc.ts";
import { Badge } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { LongTable } from "@/components/long-table.tsx";
import type { Column } from "@/components/table.tsx";
import { RelativeTime } from "@/components/time.tsx";
import { toasts } from "@/features/console/parts.tsx";
import { GiveUpWrites } from "./give-up-writes.tsx";

function Progress({ phase, message, finishedAt, awaitsDecision }: MoveView): ReactNode {
  const ended = phase === "failed" ? "danger" : "success";
  const tone = awaitsDecision ? "warning" : finishedAt === null ? "info" : ended;
  return (
    <>
      <Badge dot pulse={tone === "info"} tone={tone} className="capitalize">
        {awaitsDecision ? "stalled" : phase}
      </Badge>
      <p className="wrap-anywhere mt-1 max-w-md text-muted text-xs empty:hidden">
        {inPortalWords(message) || (finishedAt === null && transferPhaseTitles[phase])}
      </p>
    </>
  );
}

function Cancel({ clusterId, org, clusterName }: MoveView): ReactNode {
  const cancel = useMutation(useTRPC().admin.moves.cancel.mutationOptions(toasts("Cancelling the move.")));
  return (
    <Button
      size="sm"
      aria-label={`Cancel the move of ${org}/${clusterName}`}
      busy={cancel.isPending}
      onClick={() => cancel.mutate({ cluster: clusterId })}
    >
      Cancel
    </Button>
  );
}

export function GoBack({ clusterId, org, clusterName, to }: MoveView): ReactNode {
  const { moves } = useTRPCClient().admin;
  return (
    <GiveUpWrites
      clusterName={clusterName}
      datastore={to}
      command={["admin", "move", "cancel", `${org}/${clusterName}`]}
      cancel={() => moves.cancel.mutate({ cluster: clusterId, giveUpWrites: true })}
    />
  );
}

const columns: Column<MoveView>[] = [
  { header: "Cluster", className: "wrap-anywhere min-w-32", cell: ({ org, clusterName }) => `${org}/${clusterName}` },
  { header: "From", cell: ({ from }) => from },
  { header: "To", cell: ({ to }) => to ?? "Not chosen yet" },
  { header: "Phase", cell: (move) => <Progress {...move} /> },
  { header: "Started", cell: ({ startedAt }) => <RelativeTime time={startedAt} /> },
  {
    header: "Actions",
    className: "text-right",
    cell: (move) => (move.awaitsDecision ? <GoBack {...move} /> : isCancellable(move) && <Cancel {...move} />),
  },
];

export function MovesCard({ datastore: { id, name } }: { datastore: { id: string; name: string } }): ReactNode {
  const moves = useQuery(useTRPC().admin.moves.list.queryOptions({ datastore: id })).data?.items ?? [];
  if (moves.length === 0) return null;
  return (
    <Card
      flush
      title="Moves"
      description="Each cluster's latest, off or onto this datastore."
      footer={<CliHint command={["admin", "move", "list", "--datastore", name]} />}
    >
      <LongTable label="Moves" rows={moves} rowKey={(move) => move.id} columns={columns} />
    </Card>
  );
}
