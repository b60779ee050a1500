"use client";

import { errorMessage, formatBytes } from "@airfield/domain";
import { Upload } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { Button } from "./button.tsx";

interface FileButtonProps {
  label: string;
  maxBytes: number;
  /** What it throws is shown beside the button. */
  onRead: (bytes: Uint8Array, name: string) => void | Promise<void>;
}

export function FileButton({ label, maxBytes, onRead }: FileButtonProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const [refusal, setRefusal] = useState<string>();

  async function read(file: File): Promise<void> {
    try {
      if (file.size > maxBytes) throw new Error(`It is larger than the limit of ${formatBytes(maxBytes)}.`);
      if (file.size === 0) throw new Error("It is empty.");
      await onRead(new Uint8Array(await file.arrayBuffer()), file.name);
      setRefusal(undefined);
    } catch (error) {
      setRefusal(`${file.name} was not read. ${errorMessage(error)}`);
    }
  }

  return (
    <div className="flex flex-wrap items-center gap-x-3 gap-y-1.5">
      <input
        ref={input}
        type="file"
        hidden
        onChange={({ target }) => {
          const file = target.files?.[0];
          if (file) void read(file);
          // Otherwise choosing the same file again, once corrected, would report nothing.
          target.value = "";
        }}
      />
      <Button size="sm" onClick={() => input.current?.click()}>
        <Upload /> {label}
      </Button>
      {refusal && (
        <p role="alert" className="wrap-anywhere text-danger text-xs">
          {refusal}
        </p>
      )}
    </div>
  );
}
