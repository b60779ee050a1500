"use client";

import type { UsageReport } from "@airfield/domain";
import { type ReactNode, useState } from "react";
import { Card } from "@/components/card.tsx";
import { formatAmount } from "../amounts.ts";

type Day = UsageReport["days"][number];

interface DayChartProps {
  title: string;
  unit: string;
  days: Day[];
  measure: (day: Day) => number;
}

function roundedUp(value: number): number {
  if (value <= 0) return 1;
  const power = 10 ** Math.floor(Math.log10(value));
  return ([1, 2, 3, 4, 6, 8].find((step) => step * power >= value) ?? 10) * power;
}

export function DayChart({ title, unit, days, measure }: DayChartProps): ReactNode {
  const [pointed, setPointed] = useState<Day>();
  const top = roundedUp(Math.max(...days.map(measure)));
  const describe = (day: Day): string => `${day.date}: ${formatAmount(measure(day))} ${unit}`;
  return (
    <Card title={title} description={pointed ? describe(pointed) : `By day, in ${unit}`}>
      <div className="flex gap-2 pt-1 pb-4 text-muted text-xs tabular-nums">
        <div aria-hidden className="-my-2 flex flex-col justify-between text-right">
          {[top, top / 2, 0].map((tick) => (
            <span key={tick}>{formatAmount(tick)}</span>
          ))}
        </div>
        <div className="relative min-w-0 flex-1 border-y">
          <div className="absolute inset-x-0 top-1/2 border-t" />
          <ol
            aria-label={`${title} by day`}
            className="relative flex h-36"
            onPointerLeave={() => setPointed(undefined)}
          >
            {days.map((day, index) => (
              <li
                key={day.date}
                className="relative flex min-w-0 flex-1 items-end px-px hover:bg-subtle"
                onPointerEnter={() => setPointed(day)}
              >
                <span className="sr-only">{describe(day)}</span>
                {measure(day) > 0 && (
                  <span
                    className="min-h-0.5 w-full rounded-t-xs bg-accent"
                    style={{ height: `${(100 * measure(day)) / top}%` }}
                  />
                )}
                {index % 7 === 0 && (
                  <span aria-hidden className="absolute top-full left-1/2 mt-1.5 -translate-x-1/2">
                    {index + 1}
                  </span>
                )}
              </li>
            ))}
          </ol>
        </div>
      </div>
    </Card>
  );
}
