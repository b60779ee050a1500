import type { BundleView, Health, HealthState, ObjectState, SetStatus } from "@airfield/domain";
import { CircleHelp, Clock, HeartCrack, HeartPulse, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { withoutCommands } from "@/api/portal-words.ts";
import { Badge, type Tone } from "@/components/badge.tsx";
import { worstFirst } from "./verdict.ts";

const looks: Record<SetStatus["state"] | ObjectState, [Tone, string]> = {
  applied: ["success", "Applied"],
  applying: ["info", "Applying"],
  removing: ["info", "Removing"],
  pending: ["neutral", "Waiting"],
  held: ["warning", "Held"],
  conflict: ["warning", "Conflict"],
  blocked: ["danger", "Blocked"],
  rejected: ["danger", "Rejected"],
  failed: ["danger", "Failed"],
};

export function StateBadge({ state }: { state: keyof typeof looks }): ReactNode {
  const [tone, label] = looks[state];
  return (
    <Badge tone={tone} dot pulse={tone === "info"} className="align-middle">
      {label}
    </Badge>
  );
}

const healthLooks: Record<HealthState, [Tone, string, LucideIcon]> = {
  healthy: ["success", "Healthy", HeartPulse],
  progressing: ["info", "Progressing", Clock],
  unhealthy: ["danger", "Unhealthy", HeartCrack],
  unknown: ["neutral", "Health unknown", CircleHelp],
};

export function HealthBadge({ health }: { health: Health }): ReactNode {
  const [tone, label, Icon] = healthLooks[health.state];
  return (
    <Badge tone={tone} className="gap-1 align-middle">
      <Icon aria-hidden className="size-3" />
      {label}
    </Badge>
  );
}

export function ObjectName(object: { kind: string; namespace: string | null; name: string }): ReactNode {
  const { kind, namespace, name } = object;
  return (
    <p className="wrap-anywhere text-[13px]">
      <span className="text-muted">{kind}</span> <code>{namespace ? `${namespace}/${name}` : name}</code>
    </p>
  );
}

export function Progress({ state, applied, failed, total }: Omit<SetStatus, "name">): ReactNode {
  const share = (count: number): string => `${(100 * count) / Math.max(1, total)}%`;
  return (
    <span className="flex items-center gap-2.5 whitespace-nowrap text-muted text-xs tabular-nums">
      <svg aria-hidden className="h-1.5 w-20 rounded-full bg-line max-sm:hidden">
        <rect height="100%" width={share(applied + failed)} className="fill-danger" />
        <rect height="100%" width={share(applied)} className="fill-success" />
      </svg>
      {state === "removing" ? `${total} left` : `${applied} of ${total}`}
    </span>
  );
}

export function Message({ text }: { text: string }): ReactNode {
  return text !== "" && <p className="wrap-anywhere mt-0.5 text-[13px] text-muted">{withoutCommands(text)}</p>;
}

/** The state of its worst cluster. */
export function BundleStateBadge({ bundle: { deleting, held, clusters } }: { bundle: BundleView }): ReactNode {
  const ranked = worstFirst(clusters);
  const state = held ? "held" : (ranked.find((standing) => standing.state !== "applied") ?? ranked[0])?.state;
  if (deleting) return <Badge tone={state === "failed" ? "danger" : "warning"}>Deleting</Badge>;
  return state ? <StateBadge state={state} /> : <Badge>In no cluster</Badge>;
}
