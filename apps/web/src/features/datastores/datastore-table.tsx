"use client";

import {
  type DatastoreHealth,
  type DatastoreView,
  defaultQuotaBytes,
  describeSize,
  isNearlyFull,
} from "@airfield/domain";
import { Database } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { cn } from "@/components/class-names.ts";
import { EmptyState } from "@/components/states.tsx";
import { type Column, Table } from "@/components/table.tsx";
import { HealthBadges } from "@/features/console/health-badges.tsx";
import { datastorePath } from "@/features/console/parts.tsx";

export function SizeMeter({ health }: { health: DatastoreHealth }): ReactNode {
  const share = Math.min(1, (health.sizeBytes ?? 0) / (health.quotaBytes ?? defaultQuotaBytes));
  return (
    <div className="min-w-32 max-w-56 space-y-1.5">
      <p className="text-[13px] tabular-nums">{describeSize(health)}</p>
      <svg aria-hidden="true" className="h-1.5 w-full overflow-hidden rounded-full bg-line">
        <rect
          height="100%"
          width={`${Math.max(share * 100, 1.5)}%`}
          className={cn(isNearlyFull(health) ? "fill-danger" : "fill-accent")}
        />
      </svg>
    </div>
  );
}

export function describeTenants({ tenants, maxTenants }: DatastoreView): string {
  return maxTenants === null ? String(tenants) : `${tenants} of ${maxTenants}`;
}

const columns: Column<DatastoreView>[] = [
  {
    header: "Name",
    cell: ({ id, name, embedded, endpoints }) => (
      <div className="wrap-anywhere min-w-24">
        <Link href={datastorePath(id)} className="font-medium after:absolute after:inset-0">
          {name}
        </Link>
        <p className="text-[13px] text-muted">{embedded ? "Embedded" : endpoints[0]}</p>
      </div>
    ),
  },
  { header: "State", cell: (datastore) => <HealthBadges {...datastore} /> },
  { header: "Size", cell: ({ health }) => <SizeMeter health={health} /> },
  { header: "Region", cell: ({ region }) => region ?? "Any" },
  { header: "Members", cell: ({ health }) => health.members.length },
  { header: "Tenants", cell: describeTenants },
  { header: "Orphans", cell: ({ orphans }) => orphans },
];

export function DatastoreTable({ datastores }: { datastores: DatastoreView[] }): ReactNode {
  if (datastores.length > 0)
    return <Table label="Datastores" rows={datastores} rowKey={({ id }) => id} columns={columns} />;
  return (
    <EmptyState icon={Database} title="There is no datastore">
      New clusters are accepted, and wait until one is added.
    </EmptyState>
  );
}
