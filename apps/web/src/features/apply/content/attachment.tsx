import { formatBytes } from "@airfield/domain";
import { FileText, X } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/button.tsx";

export function Attachment({ name, bytes, onRemove }: { name: string; bytes: number; onRemove(): void }): ReactNode {
  return (
    <div className="flex items-center gap-2.5 rounded-md border bg-canvas py-1.5 pr-1.5 pl-3">
      <FileText className="size-4 shrink-0 text-muted" />
      <span className="wrap-anywhere min-w-0 flex-1 font-medium text-[13px]">{name}</span>
      <span className="whitespace-nowrap text-muted text-xs tabular-nums">{formatBytes(bytes)}</span>
      <Button variant="ghost" size="icon" aria-label={`Remove ${name}`} onClick={onRemove}>
        <X />
      </Button>
    </div>
  );
}
