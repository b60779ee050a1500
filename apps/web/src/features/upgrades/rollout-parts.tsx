import type { RolloutState, RolloutTargetState, RolloutView } from "@airfield/domain";
import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/badge.tsx";

const tones: Record<RolloutState | RolloutTargetState, Tone> = {
  running: "info",
  halted: "danger",
  completed: "success",
  cancelled: "neutral",
  pending: "neutral",
  updating: "info",
  done: "success",
  failed: "danger",
  skipped: "warning",
};

const bars = {
  done: "bg-success",
  updating: "bg-info",
  failed: "bg-danger",
  skipped: "bg-warning",
  pending: "bg-line",
};

export function StateBadge({ state }: { state: keyof typeof tones }): ReactNode {
  return (
    <Badge tone={tones[state]} dot pulse={tones[state] === "info"} className="capitalize">
      {state}
    </Badge>
  );
}

export function Progress({ counts }: Pick<RolloutView, "counts">): ReactNode {
  const present = (Object.keys(bars) as RolloutTargetState[]).filter((state) => counts[state] > 0);
  return (
    <div className="min-w-28 space-y-1.5">
      <div className="flex h-1.5 gap-px overflow-hidden rounded-full">
        {present.map((state) => (
          <span key={state} className={bars[state]} style={{ flexGrow: counts[state] }} />
        ))}
      </div>
      <p className="text-muted text-xs tabular-nums">
        {present.map((state) => `${counts[state]} ${state}`).join(" · ")}
      </p>
    </div>
  );
}
