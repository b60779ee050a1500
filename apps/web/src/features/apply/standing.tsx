import type { ObjectState, SetStatus } from "@airfield/domain";
import type { ReactNode } from "react";
import { withoutCommands } from "@/api/portal-words.ts";
import { Badge, type Tone } from "@/components/badge.tsx";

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
    <Badge tone={tone} dot pulse={tone === "info"}>
      {label}
    </Badge>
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
