"use client";

import { periodOf, spanOfPeriod } from "@airfield/domain";
import { useMutation, useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { describeError } from "@/api/errors.ts";
import { useTRPC, useTRPCClient } from "@/api/trpc.ts";
import { Badge } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { saveFile } from "@/components/save-file.ts";
import { QueryState } from "@/components/states.tsx";
import { useOrganization } from "@/features/shell/viewer.tsx";
import { MonthReport } from "./month-report.tsx";
import { QuotaCard } from "./quota-card.tsx";

const refreshMs = 15_000;
const monthName = new Intl.DateTimeFormat("en", { month: "long", year: "numeric", timeZone: "UTC" });

function MonthPicker({
  period,
  latest,
  onPick,
}: {
  period: string;
  latest: boolean;
  onPick: (period: string) => void;
}): ReactNode {
  const { from, to } = spanOfPeriod(period);
  return (
    <div className="flex h-9 items-center rounded-md border bg-surface px-0.5 shadow-xs">
      <Button
        variant="ghost"
        size="icon"
        repeatable
        aria-label="Month before"
        onClick={() => onPick(periodOf(new Date(from.getTime() - 1)))}
      >
        <ChevronLeft />
      </Button>
      <span aria-live="polite" className="w-32 text-center font-medium text-[13px]">
        {monthName.format(from)}
      </span>
      <Button
        variant="ghost"
        size="icon"
        repeatable
        aria-label="Month after"
        disabled={latest}
        onClick={() => onPick(periodOf(to))}
      >
        <ChevronRight />
      </Button>
    </div>
  );
}

export function UsageView(): ReactNode {
  const { org } = useOrganization();
  const [trpc, client] = [useTRPC(), useTRPCClient()];
  const [picked, setPicked] = useState<string>();
  // The server says which month it is: the browser's clock may be wrong.
  const current = useQuery({ ...trpc.usage.get.queryOptions({ org }), refetchInterval: refreshMs });
  const isPast = picked !== undefined && picked !== current.data?.period;
  const past = useQuery({ ...trpc.usage.get.queryOptions({ org, period: picked }), enabled: isPast });
  const usage = isPast ? past : current;
  const period = picked ?? current.data?.period;
  const download = useMutation({
    mutationFn: () => client.usage.export.query({ org, period }),
    onSuccess: (result) => saveFile(`${org}-usage-${result.period}.csv`, result.csv),
    onError: (error) => toast.error(describeError(error)),
  });
  return (
    <>
      <PageHeader
        title="Usage"
        description="Counted to the second, by months in UTC."
        badge={usage.data?.closedAt && <Badge tone="success">Final</Badge>}
        actions={
          <>
            {period && <MonthPicker period={period} latest={!isPast} onPick={setPicked} />}
            <Button busy={download.isPending} onClick={() => download.mutate()}>
              <Download /> Export CSV
            </Button>
          </>
        }
      />
      <QueryState query={usage}>{(report) => <MonthReport org={org} report={report} />}</QueryState>
      <QuotaCard org={org} />
    </>
  );
}
