import type { DatastoreView } from "@airfield/domain";
import type { ReactNode } from "react";
import { Badge } from "@/components/badge.tsx";

export function HealthBadges({ healthy, state }: Pick<DatastoreView, "healthy" | "state">): ReactNode {
  return (
    <span className="inline-flex flex-wrap gap-1.5">
      <Badge dot tone={healthy ? "success" : "danger"}>
        {healthy ? "Healthy" : "Unhealthy"}
      </Badge>
      {state === "cordoned" && <Badge tone="warning">Cordoned</Badge>}
      {state === "lost" && <Badge tone="danger">Lost</Badge>}
    </span>
  );
}
