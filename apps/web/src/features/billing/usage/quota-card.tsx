"use client";

import { formatSize, noLimits } from "@airfield/domain";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Card } from "@/components/card.tsx";
import { cn } from "@/components/class-names.ts";
import { CliHint } from "@/components/cli-hint.tsx";
import { QueryState } from "@/components/states.tsx";

interface GaugeProps {
  label: string;
  used: number;
  limit: number | null;
  format?: (value: number) => string;
}

function Gauge({ label, used, limit, format = String }: GaugeProps): ReactNode {
  const share = limit === null ? 0 : used >= limit ? 1 : used / limit;
  return (
    <div>
      <p className="flex justify-between gap-3 text-[13px]">
        <span className="font-medium">{label}</span>
        <span className="text-muted tabular-nums">
          {format(used)} {limit === null ? "(no limit)" : `of ${format(limit)}`}
        </span>
      </p>
      <div className="mt-2 h-1.5 overflow-hidden rounded-full bg-line/70">
        <div
          className={cn("h-full rounded-full", share < 0.9 ? "bg-accent" : "bg-warning")}
          style={{ width: `${100 * share}%` }}
        />
      </div>
    </div>
  );
}

export function QuotaCard({ org }: { org: string }): ReactNode {
  const account = useQuery(useTRPC().billing.get.queryOptions({ org }));
  const plan = account.data?.plan;
  const limits = plan?.limits ?? noLimits;
  return (
    <Card
      title={plan ? `Quota of plan ${plan.name}` : "Quota"}
      description={limits.versions && `It includes Kubernetes ${limits.versions.join(", ")}.`}
      footer={<CliHint command={["quota", "--org", org]} />}
    >
      <QueryState query={account}>
        {({ used }) => (
          <div className="grid gap-x-8 gap-y-4 sm:grid-cols-3">
            <Gauge label="Clusters" used={used.clusters} limit={limits.clusters} />
            <Gauge label="Replicas" used={used.replicas} limit={limits.replicas} />
            <Gauge label="Storage" used={used.storageBytes} limit={limits.storageBytes} format={formatSize} />
          </div>
        )}
      </QueryState>
    </Card>
  );
}
