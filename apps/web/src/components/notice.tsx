import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "./badge.tsx";
import { cn } from "./class-names.ts";

const looks: Record<Tone, [LucideIcon, string]> = {
  neutral: [Info, "bg-surface text-muted"],
  success: [CircleCheck, "border-success/25 bg-success/5 text-success"],
  warning: [TriangleAlert, "border-warning/30 bg-warning/5 text-warning"],
  danger: [CircleAlert, "border-danger/30 bg-danger/5 text-danger"],
  info: [Info, "border-info/25 bg-info/5 text-info"],
};

interface NoticeProps {
  tone: Tone;
  title: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone, title, actions, children }: NoticeProps): ReactNode {
  const [Icon, classes] = looks[tone];
  return (
    <div
      role={tone === "danger" ? "alert" : "status"}
      className={cn("flex flex-wrap items-start gap-3 rounded-lg border px-4 py-3", classes)}
    >
      <Icon className="mt-0.5 size-4 shrink-0" />
      <div className="wrap-anywhere min-w-0 flex-1 basis-48 space-y-1">
        <p className="whitespace-pre-line font-medium text-ink">{title}</p>
        {children && <div className="space-y-2 text-muted">{children}</div>}
      </div>
      {actions && <div className="flex flex-wrap gap-2 self-center text-ink">{actions}</div>}
    </div>
  );
}
