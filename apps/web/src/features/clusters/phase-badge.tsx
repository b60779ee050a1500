import { type ClusterStatus, isStale, type Phase } from "@airfield/domain";
import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/badge.tsx";

const looks: Record<Phase, { tone: Tone; pulse?: boolean }> = {
  Provisioning: { tone: "info", pulse: true },
  Ready: { tone: "success" },
  Updating: { tone: "info", pulse: true },
  Degraded: { tone: "danger" },
  Sleeping: { tone: "neutral" },
  Suspended: { tone: "warning" },
  Deleting: { tone: "warning", pulse: true },
};

export function PhaseBadge({ status }: { status: ClusterStatus }): ReactNode {
  const { phase } = status;
  if (isStale(status)) return <Badge dot>{phase} (stale)</Badge>;
  return (
    <Badge dot {...looks[phase]}>
      {phase}
    </Badge>
  );
}
