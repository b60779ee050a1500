"use client";

import { bundleSetName } from "@airfield/domain";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { QueryState } from "@/components/states.tsx";
import { useOrganization } from "@/features/shell/viewer.tsx";
import { ObjectBadge, ObjectSummary, resultKey } from "./object-results.tsx";

interface AilingObjectsProps {
  bundle: string;
  cluster: string;
  onReplace(name: string): void;
  onShowAll(): void;
}

const shownObjects = 5;

export function AilingObjects({ bundle, cluster, onReplace, onShowAll }: AilingObjectsProps): ReactNode {
  const { org } = useOrganization();
  const set = bundleSetName(bundle);
  const query = useQuery(
    useTRPC().clusters.objects.queryOptions({ org, name: cluster, set, ailing: true, limit: shownObjects }),
  );
  if (query.data?.items.length === 0) return null;
  return (
    <Card
      flush
      title={`What needs attention in ${cluster}`}
      actions={
        query.data?.nextCursor && (
          <Button size="sm" onClick={onShowAll}>
            Show all
          </Button>
        )
      }
      footer={<CliHint command={["cluster", "objects", cluster, "--org", org, "--set", set, "--ailing"]} />}
    >
      <QueryState query={query}>
        {({ items }) => (
          <ul className="divide-y">
            {items.map((object) => (
              <li key={resultKey(object)} className="flex items-start justify-between gap-4 px-4 py-3">
                <ObjectSummary object={object} onReplace={onReplace} /> <ObjectBadge object={object} />
              </li>
            ))}
          </ul>
        )}
      </QueryState>
    </Card>
  );
}
