"use client";

import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { Boxes } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { PagedList, paging } from "@/components/paged-list.tsx";
import { EmptyState } from "@/components/states.tsx";
import { AssignHostnameDialog } from "./assign-hostname-dialog.tsx";
import { ClusterTable, useClusterFilter } from "./cluster-table.tsx";

export function FleetView(): ReactNode {
  const trpc = useTRPC();
  const [assigning, setAssigning] = useState(false);
  const filter = useClusterFilter();
  const clusters = useInfiniteQuery(
    trpc.admin.clusters.list.infiniteQueryOptions(
      { ...filter.input, limit: 50 },
      { ...paging, placeholderData: keepPreviousData },
    ),
  );
  const none = (
    <EmptyState icon={Boxes} title="No clusters yet">
      Every organisation's clusters appear here as they are created.
    </EmptyState>
  );
  return (
    <>
      <PageHeader
        title="All clusters"
        description="The control planes of every organisation."
        actions={<Button onClick={() => setAssigning(true)}>Assign a hostname</Button>}
      />
      {assigning && <AssignHostnameDialog onClose={() => setAssigning(false)} />}
      {filter.controls}
      <Card flush footer={<CliHint command={["admin", "cluster", "list", ...filter.flags]} />}>
        <PagedList query={clusters} empty={filter.noMatch || none}>
          {(items) => <ClusterTable showOrganization clusters={items} />}
        </PagedList>
      </Card>
    </>
  );
}
