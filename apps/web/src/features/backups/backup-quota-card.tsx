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
            <Gauge label="Whole organisation" used={bytes} limit={limitBytes} format={describeStoredBytes} />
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
