"use client";

import type { PoolView, WarmControlPlaneView } from "@airfield/domain";
import { useQuery } from "@tanstack/react-query";
import { Flame, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Badge, type Tone } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { EmptyState, QueryState } from "@/components/states.tsx";
import { type Column, Table } from "@/components/table.tsx";
import { SizeDialog, type SizedPool } from "./size-dialog.tsx";

const states: Record<WarmControlPlaneView["state"], { tone: Tone; label: string }> = {
  ready: { tone: "success", label: "ready" },
  starting: { tone: "info", label: "starting" },
  blocked: { tone: "danger", label: "blocked" },
  retiring: { tone: "neutral", label: "retiring" },
};

function Stock({ pool: { planes, size, holdup } }: { pool: PoolView }): ReactNode {
  const missing = size - planes.filter(({ state }) => state !== "retiring").length;
  const note = holdup ?? planes.find(({ message }) => message !== "")?.message;
  return (
    <div className="space-y-1">
      <div className="flex flex-wrap gap-1.5">
        {Object.entries(states).map(([name, { tone, label }]) => {
          const count = planes.filter(({ state }) => state === name).length;
          return count === 0 ? null : (
            <Badge key={name} tone={tone} dot pulse={name === "starting"}>
              {count} {label}
            </Badge>
          );
        })}
        {missing > 0 && <Badge tone={holdup ? "warning" : "neutral"}>{missing} to come</Badge>}
      </div>
      {note && <p className="wrap-anywhere text-muted text-xs">{note}</p>}
    </div>
  );
}

const columns: Column<PoolView>[] = [
  {
    header: "Pool",
    cell: ({ region, version }) => (
      <>
        <span className="font-medium">{version}</span> <span className="text-muted">in {region}</span>
      </>
    ),
  },
  { header: "Size", cell: ({ size }) => size },
  { header: "Control planes", cell: (pool) => <Stock pool={pool} /> },
  { header: "Claimed in 24 hours", cell: ({ claimedLastDay }) => claimedLastDay },
];

function asItIsNow({ region, version }: PoolView, pools: PoolView[] = []): SizedPool {
  const listed = pools.find((pool) => pool.region === region && pool.version === version);
  return listed ?? { region, version, size: 0, resourceVersion: null };
}

export function PoolsView(): ReactNode {
  const pools = useQuery(useTRPC().admin.pools.list.queryOptions());
  const [editing, setEditing] = useState<{ pool?: PoolView }>();
  const actions: Column<PoolView> = {
    header: "Actions",
    className: "w-px text-right",
    cell: (pool) => (
      <Button
        size="sm"
        aria-label={`Resize the pool of ${pool.version} in ${pool.region}`}
        onClick={() => setEditing({ pool })}
      >
        Resize
      </Button>
    ),
  };
  return (
    <>
      <PageHeader
        title="Warm pool"
        description="Control planes that run before anyone asks. A create whose spec fits takes one, and is usable at once."
        actions={
          <Button variant="primary" onClick={() => setEditing({})}>
            <Plus /> Add pool
          </Button>
        }
      />
      <Card flush footer={<CliHint command={["admin", "pool", "list"]} />}>
        <QueryState query={pools}>
          {({ items }) =>
            items.length === 0 ? (
              <EmptyState icon={Flame} title="No warm pool">
                Every new cluster waits for its own API server to boot.
              </EmptyState>
            ) : (
              <Table
                label="Warm pools"
                rows={items}
                rowKey={({ region, version }) => `${region}/${version}`}
                columns={[...columns, actions]}
              />
            )
          }
        </QueryState>
      </Card>
      {editing && (
        <SizeDialog
          pool={editing.pool && asItIsNow(editing.pool, pools.data?.items)}
          onClose={() => setEditing(undefined)}
        />
      )}
    </>
  );
}
