"use client";

import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { Boxes, FileUp, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { PagedList, paging } from "@/components/paged-list.tsx";
import { EmptyState } from "@/components/states.tsx";
import { RecentlyDeleted } from "@/features/backups/recently-deleted.tsx";
import { useSuspensionRefusal } from "@/features/shell/account.ts";
import { useOrganization } from "@/features/shell/viewer.tsx";
import { ApplyDialog } from "./apply-dialog.tsx";
import { ClusterTable, useClusterFilter } from "./cluster-table.tsx";
import { CreateDialog } from "./create-dialog.tsx";

export function ClusterListView(): ReactNode {
  const trpc = useTRPC();
  const { org, can } = useOrganization();
  const suspended = useSuspensionRefusal();
  const filter = useClusterFilter();
  const [dialog, setDialog] = useState<"create" | "apply">();
  const clusters = useInfiniteQuery(
    trpc.clusters.list.infiniteQueryOptions(
      { org, ...filter.input, limit: 50 },
      { ...paging, placeholderData: keepPreviousData },
    ),
  );
  const none = !filter.noMatch && !clusters.isPlaceholderData && clusters.data?.pages[0]?.items.length === 0;
  const listed = !clusters.isPending && !none;
  const actions = can("member") && (
    <>
      <Button refusal={suspended} onClick={() => setDialog("apply")}>
        <FileUp /> Apply manifest
      </Button>
      <Button variant="primary" refusal={suspended} onClick={() => setDialog("create")}>
        <Plus /> Create cluster
      </Button>
    </>
  );
  const firstRun = (
    <EmptyState icon={Boxes} title="No clusters yet" action={actions}>
      {can("member")
        ? "A cluster is an upstream Kubernetes control plane of your own. It needs only a name, and is ready in seconds."
        : "They appear here as soon as a member of the organisation creates one."}
    </EmptyState>
  );
  const command = none && can("member") ? ["create", "NAME"] : ["list", ...filter.flags];
  return (
    <>
      <PageHeader
        title="Clusters"
        description="This organisation's Kubernetes control planes."
        actions={listed && actions}
      />
      <RecentlyDeleted />
      {listed && filter.controls}
      <Card flush footer={<CliHint command={["cluster", ...command, "--org", org]} />}>
        <PagedList query={clusters} empty={none ? firstRun : filter.noMatch}>
          {(items) => <ClusterTable clusters={items.map((cluster) => ({ ...cluster, org }))} />}
        </PagedList>
      </Card>
      {dialog === "create" && <CreateDialog onClose={() => setDialog(undefined)} />}
      {dialog === "apply" && <ApplyDialog onClose={() => setDialog(undefined)} />}
    </>
  );
}
