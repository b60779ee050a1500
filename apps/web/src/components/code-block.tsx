import type { ReactNode } from "react";
import { CopyButton } from "./copy-button.tsx";

const linesShown = 14;

export function CodeBlock({ text, label }: { text: string; label: string }): ReactNode {
  return (
    <div className="flex items-start gap-1 rounded-lg border bg-canvas p-1 text-ink">
      <pre
        // It scrolls once it is long, which has to work by keyboard. One line has about 25 characters on a phone.
        tabIndex={text.split("\n").length + text.length / 25 > linesShown ? 0 : undefined}
        className="wrap-anywhere max-h-72 min-w-0 flex-1 overflow-y-auto whitespace-pre-wrap px-2 py-1 text-xs leading-5"
      >
        {text}
      </pre>
      <CopyButton text={text} label={label} />
    </div>
  );
}
