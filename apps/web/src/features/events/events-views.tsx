"use client";

import type { PlatformEvent } from "@airfield/domain";
import { useInfiniteQuery } from "@tanstack/react-query";
import { Activity } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { PagedList, paging } from "@/components/paged-list.tsx";
import { EmptyState } from "@/components/states.tsx";
import { useCluster } from "@/features/cluster-parts/cluster-context.ts";
import { clusterPath } from "@/features/shell/navigation.ts";
import { useOrganization } from "@/features/shell/viewer.tsx";
import { EventTimeline } from "./event-timeline.tsx";

function EventsCard({ cluster }: { cluster?: { id: string; name: string } }): ReactNode {
  const trpc = useTRPC();
  const { org } = useOrganization();
  const events = useInfiniteQuery(
    trpc.events.list.infiniteQueryOptions({ org, clusterId: cluster?.id, order: "desc", limit: 50 }, paging),
  );
  const subject = ({ data: { clusterName } }: PlatformEvent): ReactNode =>
    typeof clusterName === "string" && (
      <Link href={clusterPath(org, clusterName)} prefetch={false} className="font-medium text-ink hover:underline">
        {clusterName}
      </Link>
    );
  const command = ["event", "list", "--org", org, ...(cluster ? ["--cluster", cluster.name] : []), "--newest-first"];
  const none = (
    <EmptyState icon={Activity} title="Nothing has happened yet">
      Events appear here as clusters are created, changed and deleted.
    </EmptyState>
  );
  return (
    <Card flush footer={<CliHint command={command} />}>
      <PagedList query={events} empty={none}>
        {(items) => <EventTimeline events={items} subject={cluster ? undefined : subject} />}
      </PagedList>
    </Card>
  );
}

export function ClusterEventsView(): ReactNode {
  return <EventsCard cluster={useCluster().cluster} />;
}

export function OrganizationEventsView(): ReactNode {
  return (
    <>
      <PageHeader title="Events" description="What has happened in this organisation, newest first." />
      <EventsCard />
    </>
  );
}
