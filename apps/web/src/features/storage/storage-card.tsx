"use client";

import { describeStoredBytes } from "@airfield/domain";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { Gauge } from "@/components/gauge.tsx";
import { Notice } from "@/components/notice.tsx";
import { QueryState } from "@/components/states.tsx";
import { useCluster } from "@/features/cluster-parts/cluster-context.ts";

export function StorageNotice(): ReactNode {
  const condition = useCluster().cluster.status.conditions.find(({ type }) => type === "WithinStorageQuota");
  if (condition === undefined) return null;
  const refusing = condition.status === "False";
  return (
    <Notice tone={refusing ? "danger" : "warning"} title={refusing ? "Storage is full" : "Storage is nearly full"}>
      {condition.message}
    </Notice>
  );
}

export function StorageCard(): ReactNode {
  const { ref } = useCluster();
  const storage = useQuery(useTRPC().clusters.storage.queryOptions(ref));
  const format = describeStoredBytes;
  return (
    <Card title="Storage" footer={<CliHint command={["cluster", "storage", ref.name, "--org", ref.org]} />}>
      <QueryState query={storage}>
        {({ bytes, historyBytes, organizationBytes, limits }) => (
          <div className="space-y-4">
            <Gauge label="Objects" used={bytes} limit={limits.clusterBytes} format={format} />
            <Gauge label="Replaced versions" used={historyBytes} limit={limits.historyBytes} format={format} />
            {limits.planBytes !== null && (
              <Gauge label="Whole organisation" used={organizationBytes} limit={limits.planBytes} format={format} />
            )}
          </div>
        )}
      </QueryState>
    </Card>
  );
}
