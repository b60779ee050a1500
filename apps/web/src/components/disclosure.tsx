import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";

export function Disclosure({
  title,
  hint,
  children,
}: {
  title: string;
  hint?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <details className="group/disclosure">
      <summary className="flex list-none items-center gap-2 rounded-md px-3 py-2.5 hover:bg-subtle/60">
        <ChevronRight className="size-4 shrink-0 text-muted transition-transform group-open/disclosure:rotate-90" />
        <span className="shrink-0 font-medium text-[13px]">{title}</span>
        <span className="ml-auto truncate text-muted text-xs">{hint}</span>
      </summary>
      <div className="space-y-4 px-3 pt-1 pb-4">{children}</div>
    </details>
  );
}
