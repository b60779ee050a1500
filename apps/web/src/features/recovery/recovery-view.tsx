"use client";

import {
  type RecoveryView,
  type RecoveryWindow,
  type UnavailableApiService,
  type WebhookHealth,
  windowEndingTitles,
} from "@airfield/domain";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Badge, type Tone } from "@/components/badge.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { QueryState } from "@/components/states.tsx";
import { type Column, Table } from "@/components/table.tsx";
import { RelativeTime } from "@/components/time.tsx";
import { useCluster } from "@/features/cluster-parts/cluster-context.ts";
import { WindowCard } from "./window-card.tsx";

const states: Record<WebhookHealth["state"], [Tone, string]> = {
  answering: ["success", "Answering"],
  unreachable: ["danger", "Unreachable"],
  unknown: ["neutral", "Not called yet"],
};

function Named({ name, note }: { name: string; note: string }): ReactNode {
  return (
    <div className="wrap-anywhere">
      <p className="font-medium">{name}</p>
      <p className="text-muted text-xs">{note}</p>
    </div>
  );
}

const webhookColumns: Column<WebhookHealth>[] = [
  {
    header: "Webhook",
    cell: ({ name, kind, configuration, failsClosed }) => (
      <Named
        name={name}
        note={`${kind.replace("WebhookConfiguration", "")} · ${configuration} · fails ${failsClosed ? "closed" : "open"}`}
      />
    ),
  },
  { header: "Matches", cell: ({ blocks }) => blocks, className: "text-muted" },
  {
    header: "State",
    cell: ({ state, cause }) => (
      <>
        <Badge dot tone={states[state][0]}>
          {states[state][1]}
        </Badge>
        {cause && <p className="mt-1 text-muted text-xs">{cause}</p>}
      </>
    ),
  },
];

const apiColumns: Column<UnavailableApiService>[] = [
  { header: "APIService", cell: ({ name, cause }) => <Named name={name} note={cause} /> },
  { header: "Blocks", cell: ({ blocks }) => blocks, className: "text-muted" },
];

const historyColumns: Column<RecoveryWindow>[] = [
  { header: "Opened", cell: ({ openedAt }) => <RelativeTime time={openedAt} /> },
  { header: "By", cell: ({ openedBy }) => openedBy, className: "wrap-anywhere" },
  { header: "Bypassed", cell: ({ bypassed }) => bypassed.join(", ") || "Nothing", className: "text-muted" },
  { header: "End", cell: ({ ending }) => ending && windowEndingTitles[ending] },
];

function Findings({ webhooks, apiServices, history }: RecoveryView): ReactNode {
  const { refusal, command } = useCluster();
  return (
    <>
      <Card
        flush
        title="Admission webhooks"
        description={refusal("connect") && "As last seen, since the cluster does not run."}
        footer={<CliHint command={command("diagnose")} />}
      >
        {webhooks.length === 0 ? (
          <p className="p-4 text-muted">The cluster has none, so none can keep its nodes out.</p>
        ) : (
          <Table
            label="Admission webhooks"
            rows={webhooks}
            rowKey={({ kind, configuration, name }) => `${kind}/${configuration}/${name}`}
            columns={webhookColumns}
          />
        )}
      </Card>
      {apiServices.length > 0 && (
        <Card
          flush
          title="Unavailable aggregated APIs"
          description="They keep no node out, and return with their pods."
        >
          <Table
            label="Unavailable aggregated APIs"
            rows={apiServices}
            rowKey={({ name }) => name}
            columns={apiColumns}
          />
        </Card>
      )}
      {history.length > 0 && (
        <Card flush title="Earlier windows">
          <Table label="Earlier windows" rows={history} rowKey={({ id }) => id} columns={historyColumns} />
        </Card>
      )}
    </>
  );
}

export function RecoveryPage(): ReactNode {
  const query = useQuery(useTRPC().clusters.recovery.get.queryOptions(useCluster().ref));
  return (
    <QueryState query={query}>
      {(recovery) => (
        <>
          <WindowCard {...recovery} />
          <Findings {...recovery} />
        </>
      )}
    </QueryState>
  );
}
