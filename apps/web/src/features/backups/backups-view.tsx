"use client";

import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { Archive } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { Checkbox } from "@/components/controls.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { PagedList, paging } from "@/components/paged-list.tsx";
import { EmptyState } from "@/components/states.tsx";
import { useOrganization } from "@/features/shell/viewer.tsx";
import { BackupQuotaCard } from "./backup-quota-card.tsx";
import { BackupTable } from "./backup-table.tsx";

export function BackupsView(): ReactNode {
  const { org } = useOrganization();
  const [ofDeletedClusters, setOfDeletedClusters] = useState(false);
  const backups = useInfiniteQuery(
    useTRPC().backups.list.infiniteQueryOptions(
      { org, ofDeletedClusters, limit: 50 },
      { ...paging, placeholderData: keepPreviousData },
    ),
  );
  const none = (
    <EmptyState icon={Archive} title={ofDeletedClusters ? "No deleted cluster has a backup" : "No backups yet"}>
      Clusters are backed up daily. A cluster's Backups tab takes one now, and sets a schedule.
    </EmptyState>
  );
  const command = ["backup", "list", ...(ofDeletedClusters ? ["--deleted"] : []), "--org", org];
  return (
    <>
      <PageHeader title="Backups" description="Every cluster's backups. Those of a deleted cluster stay for a time." />
      <Checkbox
        label="Only those of deleted clusters"
        checked={ofDeletedClusters}
        onChange={(event) => setOfDeletedClusters(event.target.checked)}
      />
      <Card flush footer={<CliHint command={command} />}>
        <PagedList query={backups} empty={none}>
          {(items) => <BackupTable showCluster backups={items} />}
        </PagedList>
      </Card>
      <BackupQuotaCard org={org} />
    </>
  );
}
