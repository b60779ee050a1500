import type { ReactNode } from "react";
import { cn } from "./class-names.ts";

interface GaugeProps {
  label: string;
  used: number;
  limit: number | null;
  format?: (value: number) => string;
}

export function Gauge({ label, used, limit, format = String }: GaugeProps): ReactNode {
  const share = limit === null ? 0 : used >= limit ? 1 : used / limit;
  return (
    <div>
      <p className="flex justify-between gap-3 text-[13px]">
        <span className="font-medium">{label}</span>
        <span className="text-muted tabular-nums">
          {format(used)} {limit === null ? "(no limit)" : `of ${format(limit)}`}
        </span>
      </p>
      <div className="mt-2 h-1.5 overflow-hidden rounded-full bg-line/70">
        <div
          className={cn("h-full rounded-full", share < 0.9 ? "bg-accent" : "bg-warning")}
          style={{ width: `${100 * share}%` }}
        />
      </div>
    </div>
  );
}
