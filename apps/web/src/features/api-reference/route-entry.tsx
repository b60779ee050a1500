"use client";

import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Badge, type Tone } from "@/components/badge.tsx";
import { CodeBlock } from "@/components/code-block.tsx";
import { bodyRows, curlExample, type FieldRow, parameterRows, type Route } from "./document.ts";

const tones: Record<string, Tone> = { GET: "info", POST: "success", DELETE: "danger" };

function Fields({ title, rows, isInput }: { title: string; rows: FieldRow[]; isInput?: boolean }): ReactNode {
  if (rows.length === 0) return null;
  return (
    <div>
      <h3 className="mb-1.5 font-medium text-[13px]">{title}</h3>
      <dl className="divide-y rounded-lg border text-[13px]">
        {rows.map(({ name, type, required, description }) => (
          <div key={name} className="wrap-anywhere grid gap-x-4 px-3 py-2 md:grid-cols-[2fr_3fr]">
            <dt>
              <code className="text-xs">{name}</code>
              {isInput && required && <span className="ml-2 text-warning text-xs">required</span>}
            </dt>
            <dd>
              <code className="text-muted text-xs">{type}</code>
              {description && <p>{description}</p>}
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

export function RouteEntry({ route }: { route: Route }): ReactNode {
  // Drawn only when opened: all routes together have thousands of fields.
  const [open, setOpen] = useState(false);
  return (
    <details className="group" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="flex list-none items-start gap-3 px-4 py-2.5 -outline-offset-2 hover:bg-subtle/50">
        <Badge tone={tones[route.method] ?? "warning"} className="w-16 shrink-0 justify-center">
          {route.method}
        </Badge>
        <span className="wrap-anywhere grid min-w-0 flex-1 gap-x-4 md:grid-cols-2">
          <code className="text-[13px]">{route.path}</code>
          <span className="text-[13px] text-muted">{route.summary}</span>
        </span>
        <ChevronRight className="mt-0.5 size-4 shrink-0 text-muted transition-transform group-open:rotate-90" />
      </summary>
      {open && (
        <div className="space-y-4 px-4 pt-2 pb-5">
          <CodeBlock text={curlExample(route, location.origin)} label="the example" />
          <Fields isInput title="Path" rows={parameterRows(route, "path")} />
          <Fields isInput title="Query" rows={parameterRows(route, "query")} />
          <Fields isInput title="Headers" rows={parameterRows(route, "header")} />
          <Fields isInput title="Body" rows={bodyRows(route.requestBody)} />
          <Fields title="Answer" rows={bodyRows(route.responses?.["200"])} />
        </div>
      )}
    </details>
  );
}
