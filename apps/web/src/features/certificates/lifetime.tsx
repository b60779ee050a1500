import type { CertificateView } from "@airfield/domain";
import type { ReactNode } from "react";
import { Badge } from "@/components/badge.tsx";
import { cn } from "@/components/class-names.ts";
import { formatDate } from "@/components/time.tsx";

export interface Axis {
  from: number;
  to: number;
  now: number;
}

export function axisOver(certificates: readonly CertificateView[], now: number): Axis {
  return {
    from: Math.min(now, ...certificates.map(({ notBefore }) => Date.parse(notBefore))),
    to: Math.max(now, ...certificates.map(({ notAfter }) => Date.parse(notAfter))),
    now,
  };
}

/** From issue to expiry: solid until renewal is due, pale from then on, with a mark for now. */
export function LifetimeBar({ certificate, axis }: { certificate: CertificateView; axis: Axis }): ReactNode {
  const { notBefore, notAfter, renewAt } = certificate;
  const at = (time: number): number => (100 * (time - axis.from)) / Math.max(1, axis.to - axis.from);
  const start = at(Date.parse(notBefore));
  const until = (time: string): { left: string; width: string } => ({
    left: `${start}%`,
    width: `${at(Date.parse(time)) - start}%`,
  });
  const expired = Date.parse(notAfter) <= axis.now;
  return (
    <span
      role="img"
      aria-label={`Valid from ${formatDate(notBefore)} to ${formatDate(notAfter)}`}
      className="relative block h-2 rounded-full bg-subtle"
    >
      <span className="absolute inset-y-0 rounded-full bg-accent/25" style={until(notAfter)} />
      <span
        className={cn("absolute inset-y-0 min-w-1 rounded-full", expired ? "bg-danger" : "bg-accent")}
        style={until(expired ? notAfter : (renewAt ?? notAfter))}
      />
      <span className="absolute -inset-y-1 w-0.5 rounded-full bg-ink" style={{ left: `${at(axis.now)}%` }} />
    </span>
  );
}

export function LifetimeLegend(): ReactNode {
  const keys = { Now: "h-3 w-0.5 bg-ink", Valid: "h-2 w-4 bg-accent", "Renewal window": "h-2 w-4 bg-accent/25" };
  return (
    <p className="flex gap-4 text-muted text-xs">
      {Object.entries(keys).map(([label, classes]) => (
        <span key={label} className="flex items-center gap-1.5">
          <span className={cn("rounded-full", classes)} /> {label}
        </span>
      ))}
    </p>
  );
}

export function CertificateName({ certificate, now }: { certificate: CertificateView; now: number }): ReactNode {
  const { name, slot, notAfter } = certificate;
  return (
    <span className="flex flex-wrap items-center gap-x-2 font-medium">
      {name}
      {slot !== "current" && <Badge tone="info">{slot}</Badge>}
      {Date.parse(notAfter) <= now && <Badge tone="danger">Expired</Badge>}
    </span>
  );
}
