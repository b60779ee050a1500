import type { PlatformEvent } from "@airfield/domain";
import type { ReactNode } from "react";
import { cn } from "@/components/class-names.ts";
import { RelativeTime } from "@/components/time.tsx";

function colourOf(type: string): string {
  if (/degraded|failed|stuck|storage_(full|blocked|locked)/.test(type)) return "bg-danger";
  if (/expiring|orphaned|suspended|deletion_requested|warning|unreachable/.test(type)) return "bg-warning";
  return /ready|recovered|applied|completed|resumed|upgraded/.test(type) ? "bg-success" : "bg-muted/50";
}

interface EventTimelineProps {
  events: readonly PlatformEvent[];
  /** Says which cluster an event is about, where the list mixes several. */
  subject?: (event: PlatformEvent) => ReactNode;
}

export function EventTimeline({ events, subject }: EventTimelineProps): ReactNode {
  return (
    <ol aria-label="Events" className="px-4 pt-3.5">
      {events.map((event) => (
        <li key={event.id} className="group relative pb-3.5 pl-5 text-[13px]">
          <span className="absolute top-5 -bottom-0 left-[3.5px] border-l group-last:hidden" />
          <span className={cn("absolute top-1.5 left-0 size-2 rounded-full", colourOf(event.type))} />
          <p className="wrap-anywhere">{event.data.message}</p>
          <p className="mt-0.5 flex flex-wrap gap-x-3 text-muted text-xs">
            {subject?.(event)}
            <code>{event.type}</code>
            <RelativeTime time={event.timestamp} />
          </p>
        </li>
      ))}
    </ol>
  );
}
