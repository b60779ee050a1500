import type { ReactNode } from "react";
import { CopyButton } from "./copy-button.tsx";

export function CodeBlock({ text, label }: { text: string; label: string }): ReactNode {
  return (
    <div className="flex items-start gap-1 rounded-lg border bg-canvas p-1 text-ink">
      <pre className="wrap-anywhere max-h-72 min-w-0 flex-1 overflow-y-auto whitespace-pre-wrap px-2 py-1 text-xs leading-5">
        {text}
      </pre>
      <CopyButton text={text} label={label} />
    </div>
  );
}
