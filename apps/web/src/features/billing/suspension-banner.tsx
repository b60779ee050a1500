"use client";

import type { ReactNode } from "react";
import { Notice } from "@/components/notice.tsx";
import { formatTime, RelativeTime } from "@/components/time.tsx";
import { useAccount } from "@/features/shell/account.ts";
import { useOrganization } from "@/features/shell/viewer.tsx";

export function SuspensionBanner(): ReactNode {
  const { org } = useOrganization();
  const { suspension, overdue } = useAccount({ fresh: true }) ?? {};
  if (overdue && !suspension) {
    return (
      <Notice tone="warning" title={`Invoice ${overdue.invoice} is overdue`}>
        <p>
          Unless it is paid by {formatTime(overdue.suspendAt)}, the control planes of {org} will be stopped. All data is
          kept.
        </p>
      </Notice>
    );
  }
  if (!suspension) return null;
  return (
    <Notice tone="warning" title={`${org} is suspended: ${suspension.reason}`}>
      <p>
        Its control planes were stopped <RelativeTime time={suspension.since} />. All data is kept, and no usage is
        counted. Clusters can be deleted, but not created or changed. To resume, contact the operator.
      </p>
    </Notice>
  );
}
