"use client";

import { Check, Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { Button } from "./button.tsx";

export function CopyButton({ text, label }: { text: string; label: string }): ReactNode {
  const [copied, setCopied] = useState(false);

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
      setTimeout(() => setCopied(false), 1500);
    } catch {
      toast.error("The browser does not let this page copy. Select the text and copy it yourself.");
    }
  }

  return (
    <Button variant="ghost" size="icon" aria-label={copied ? "Copied" : `Copy ${label}`} onClick={copy}>
      {copied ? <Check className="size-3.5! text-success" /> : <Copy className="size-3.5!" />}
    </Button>
  );
}

/** A value on one line, with a button to copy it. */
export function Copyable({ text, label }: { text: string; label: string }): ReactNode {
  return (
    <span className="-my-1 inline-flex max-w-full items-center gap-1">
      <code title={text} className="truncate text-[13px]">
        {text}
      </code>
      <CopyButton text={text} label={label} />
    </span>
  );
}
