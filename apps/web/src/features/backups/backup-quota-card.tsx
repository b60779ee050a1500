"use client";

import { formatBytes } from "@airfield/domain";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { Gauge } from "@/components/gauge.tsx";
import { Notice } from "@/components/notice.tsx";
import { QueryState } from "@/components/states.tsx";

/** Why a backup on demand would be refused for the quota, if it would. */
export function useQuotaRefusal(org: string): string | false {
  const quota = useQuery(useTRPC().backups.quota.queryOptions({ org })).data;
  const usedUp = quota !== undefined && quota.bytes >= quota.limitBytes;
  return usedUp && "The backup quota is used up. Delete some backups, or ask the operator for a larger plan.";
}

export function BackupQuotaCard({ org }: { org: string }): ReactNode {
  const quota = useQuery(useTRPC().backups.quota.queryOptions({ org }));
  return (
    <Card
      title="Backup quota"
      description="Backups that Airfield takes before an upgrade, a restore or a deletion do not count."
      footer={<CliHint command={["backup", "quota", "--org", org]} />}
    >
      <QueryState query={quota}>
        {({ bytes, limitBytes }) => (
          <div className="space-y-4">
            <Gauge label="Whole organisation" used={bytes} limit={limitBytes} format={formatBytes} />
            {bytes >= limitBytes && (
              <Notice tone="warning" title="The quota is used up">
                Backups on demand are refused, and a scheduled one may replace its cluster's oldest. Delete some, or ask
                the operator for a larger plan.
              </Notice>
            )}
          </div>
        )}
      </QueryState>
    </Card>
  );
}
