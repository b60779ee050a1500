"use client";

import type { SessionView } from "@airfield/domain";
import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { describeError } from "@/api/errors.ts";
import { useTRPC } from "@/api/trpc.ts";
import { Badge } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { QueryState } from "@/components/states.tsx";
import { type Column, Table } from "@/components/table.tsx";
import { RelativeTime } from "@/components/time.tsx";
import { TwoLines } from "../two-lines.tsx";

// In this order, since each also claims to be those after it.
const browsers = { "Edg/": "Edge", "Firefox/": "Firefox", "Chrome/": "Chrome", "Safari/": "Safari" };
const systems = { Android: "Android", iPhone: "iOS", iPad: "iOS", Windows: "Windows", Mac: "macOS", Linux: "Linux" };

function browserName(userAgent: string): string {
  const named = (names: Record<string, string>): string | undefined =>
    Object.entries(names).find(([mark]) => userAgent.includes(mark))?.[1];
  return [named(browsers) ?? "Unknown browser", named(systems)].filter(Boolean).join(" on ");
}

export function Sessions(): ReactNode {
  const trpc = useTRPC();
  const sessions = useQuery(trpc.me.sessions.queryOptions());
  const end = useMutation(
    trpc.me.endSession.mutationOptions({ onError: (error) => toast.error(describeError(error)) }),
  );
  const columns: Column<SessionView>[] = [
    { header: "Browser", cell: ({ userAgent, ip }) => <TwoLines first={browserName(userAgent ?? "")} second={ip} /> },
    {
      header: "Signed in",
      className: "text-muted",
      cell: ({ createdAt }) => <RelativeTime time={createdAt} />,
    },
    { header: "Ends", className: "text-muted", cell: ({ expiresAt }) => <RelativeTime time={expiresAt} /> },
    {
      header: "Actions",
      className: "w-px pl-0 text-right",
      cell: ({ id, current }) =>
        current ? (
          <Badge tone="success">This browser</Badge>
        ) : (
          <Button size="sm" busy={end.isPending && end.variables.id === id} onClick={() => end.mutate({ id })}>
            End session
          </Button>
        ),
    },
  ];
  return (
    <Card flush title="Sessions" description="The browsers where you are signed in.">
      <QueryState query={sessions}>
        {({ items }) => <Table label="Sessions" rows={items} rowKey={({ id }) => id} columns={columns} />}
      </QueryState>
    </Card>
  );
}
