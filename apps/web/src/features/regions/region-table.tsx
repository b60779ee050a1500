"use client";

import type { RegionView } from "@airfield/domain";
import { Globe } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { Button } from "@/components/button.tsx";
import { Notice } from "@/components/notice.tsx";
import { EmptyState } from "@/components/states.tsx";
import { type Column, Table } from "@/components/table.tsx";
import { HealthBadges } from "@/features/console/health-badges.tsx";

export function regionPath(id: string): string {
  return `/admin/regions/${id}`;
}

export const accessTitles: Record<RegionView["access"], string> = {
  embedded: "This machine",
  kubeconfig: "Kubeconfig",
  inCluster: "The cluster that Airfield runs in",
};

export function LoadMeter({ clusters, maxClusters }: RegionView): ReactNode {
  if (maxClusters === null) return clusters;
  return (
    <div className="min-w-20 max-w-56 space-y-1.5">
      <p className="text-[13px] tabular-nums">{`${clusters} of ${maxClusters}`}</p>
      <svg aria-hidden="true" className="h-1.5 w-full overflow-hidden rounded-full bg-line">
        <rect
          height="100%"
          width={`${Math.min(100, (clusters / maxClusters) * 100)}%`}
          className={clusters >= maxClusters ? "fill-danger" : "fill-accent"}
        />
      </svg>
    </div>
  );
}

const columns: Column<RegionView>[] = [
  {
    header: "Name",
    cell: ({ id, name, description, access }) => (
      <div className="wrap-anywhere min-w-24">
        <Link href={regionPath(id)} className="font-medium after:absolute after:inset-0">
          {name}
        </Link>
        <p className="text-[13px] text-muted">{description || accessTitles[access]}</p>
      </div>
    ),
  },
  { header: "State", cell: (region) => <HealthBadges {...region} /> },
  { header: "Clusters", cell: (region) => <LoadMeter {...region} /> },
  { header: "Datastores", cell: ({ datastores }) => datastores.join(", ") || "None" },
  { header: "Orphans", cell: ({ orphans }) => orphans },
];

export function RegionTable({ regions }: { regions: RegionView[] }): ReactNode {
  if (regions.length > 0) return <Table label="Regions" rows={regions} rowKey={({ id }) => id} columns={columns} />;
  return (
    <EmptyState icon={Globe} title="There is no region">
      Register a management cluster, so that control planes have somewhere to run.
    </EmptyState>
  );
}

export function regionsAreWell(regions: RegionView[]): boolean {
  return (
    regions.some(({ closedBecause }) => closedBecause === null) &&
    regions.every(({ healthy, health, state }) => (healthy && health.warnings.length === 0) || state === "lost")
  );
}

export function RegionNotices({ regions }: { regions: RegionView[] }): ReactNode {
  return (
    <>
      {regions
        .filter(({ state, problem, health }) => state !== "lost" && (problem !== null || health.warnings.length > 0))
        .map(({ id, name, problem }) => (
          <Notice
            key={id}
            tone={problem ? "danger" : "warning"}
            title={problem ?? `Region ${name} fails its permission check.`}
            actions={
              <Button asChild size="sm">
                <Link href={regionPath(id)}>Open the region</Link>
              </Button>
            }
          />
        ))}
      {regions.every(({ closedBecause }) => closedBecause !== null) && (
        <Notice tone="warning" title="No region takes new clusters">
          Creating one is refused until a region does.
        </Notice>
      )}
    </>
  );
}
