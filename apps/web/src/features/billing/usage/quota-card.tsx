"use client";

import { formatBytes, formatSize, noLimits } from "@airfield/domain";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { Gauge } from "@/components/gauge.tsx";
import { QueryState } from "@/components/states.tsx";

export function QuotaCard({ org }: { org: string }): ReactNode {
  const account = useQuery(useTRPC().billing.get.queryOptions({ org }));
  const backups = useQuery(useTRPC().backups.quota.queryOptions({ org })).data;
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
          <div className="grid gap-x-8 gap-y-4 sm:grid-cols-2 xl:grid-cols-4">
            <Gauge label="Clusters" used={used.clusters} limit={limits.clusters} />
            <Gauge label="Replicas" used={used.replicas} limit={limits.replicas} />
            <Gauge label="Storage" used={used.storageBytes} limit={limits.storageBytes} format={formatSize} />
            {backups && <Gauge label="Backups" used={backups.bytes} limit={backups.limitBytes} format={formatBytes} />}
          </div>
        )}
      </QueryState>
    </Card>
  );
}
