"use client";

import type { QueuesView as Queues } from "@airfield/domain";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { Notice } from "@/components/notice.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { type Loadable, QueryState } from "@/components/states.tsx";
import { type Column, Table } from "@/components/table.tsx";

/** Queues live in Valkey, which announces nothing, so they are read again on a timer. */
export function useQueues(): Loadable<Queues> {
  return useQuery(useTRPC().admin.queues.queryOptions(undefined, { refetchInterval: 2000, meta: { live: false } }));
}

const purposes: Record<string, string> = {
  provision: "Creates and changes control planes",
  certificates: "Renews certificates",
  teardown: "Deletes clusters",
  datastores: "Checks datastores and reaps orphans",
  apply: "Keeps add-ons and bundles in place",
  health: "Checks whether add-ons and bundles run",
  regions: "Checks regions",
  safeguards: "Backs up before an upgrade, a restore or a deletion",
  backups: "Takes backups",
  requests: "Signs kubeconfigs, reads logs, probes and scans",
  hooks: "Delivers billing hooks",
};

const number = "text-right tabular-nums";

const queueColumns: Column<Queues["queues"][number]>[] = [
  { header: "Queue", cell: ({ name }) => name, className: "font-medium" },
  { header: "Purpose", cell: ({ name }) => purposes[name], className: "text-muted" },
  { header: "Waiting", cell: ({ waiting }) => waiting, className: number },
  { header: "Active", cell: ({ active }) => active, className: number },
  { header: "Workers", cell: ({ workers }) => workers.length, className: number },
];

const workerColumns: Column<Queues["workers"][number]>[] = [
  { header: "Worker", cell: ({ name }) => <code className="wrap-anywhere text-xs">{name}</code> },
  { header: "Queues", cell: ({ queues }) => queues.join(", "), className: "text-muted" },
  { header: "Clusters in hand", cell: ({ clusters }) => clusters, className: number },
];

export function QueuesView(): ReactNode {
  return (
    <>
      <PageHeader
        title="Queues and workers"
        description="A job is only a hint. What is due stands in Postgres, so a lost job costs seconds."
      />
      <QueryState query={useQueues()}>
        {({ queues, workers, problem }) => (
          <>
            {problem && <Notice tone="danger" title={problem} />}
            {queues.length > 0 && (
              <Card flush title="Queues" footer={<CliHint command={["admin", "queue", "list"]} />}>
                <Table label="Queues" rows={queues} rowKey={({ name }) => name} columns={queueColumns} />
              </Card>
            )}
            {workers.length > 0 && (
              <Card flush title="Workers">
                <Table label="Workers" rows={workers} rowKey={({ name }) => name} columns={workerColumns} />
              </Card>
            )}
          </>
        )}
      </QueryState>
    </>
  );
}
