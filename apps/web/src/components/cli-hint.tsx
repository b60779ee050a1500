import { shellLine } from "@airfield/domain";
import { Terminal } from "lucide-react";
import type { ReactNode } from "react";
import { CopyButton } from "./copy-button.tsx";

/** A browser would break the line between a flag's dashes and its name. */
function withWholeFlags(line: string): ReactNode {
  return [...line.matchAll(/(--[a-z]{1,16})|[^-]+|-/g)].map(({ 0: text, 1: flag, index }) =>
    flag ? (
      <span key={index} className="whitespace-nowrap">
        {text}
      </span>
    ) : (
      text
    ),
  );
}

/** The same action in the CLI. `command` is the words after `airfield`. */
export function CliHint({ command }: { command: readonly string[] }): ReactNode {
  const line = shellLine(["airfield", ...command]);
  return (
    <div className="flex min-w-0 max-w-full items-start gap-2 text-left text-muted">
      <Terminal className="mt-[7px] size-3.5 shrink-0" />
      <span className="sr-only">In the CLI:</span>
      <code className="wrap-anywhere my-1 line-clamp-4 min-w-0 text-xs leading-5">{withWholeFlags(line)}</code>
      <CopyButton text={line} label="the command" />
    </div>
  );
}
