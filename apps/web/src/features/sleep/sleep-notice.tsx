"use client";

import type { ReactNode } from "react";
import { Notice } from "@/components/notice.tsx";
import { useCluster } from "@/features/cluster-parts/cluster-context.ts";
import { WakeButton } from "./actions.tsx";

export function SleepNotice(): ReactNode {
  const { cluster, can } = useCluster();
  const { conditions, steps } = cluster.status;
  const waker = conditions.find(({ type }) => type === "WakesOnConnect");
  const trouble = steps.find(({ state }) => state === "blocked") ?? (waker?.status === "False" ? waker : undefined);
  return (
    <Notice
      tone={trouble ? "warning" : "info"}
      title="The cluster is asleep. Its data is kept."
      actions={can("member") && <WakeButton />}
    >
      {trouble?.message ?? (waker ? "The next connection wakes it." : "Its API does not answer until it is woken.")}
    </Notice>
  );
}
