"use client";

import { isStopped } from "@airfield/domain";
import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Badge } from "@/components/badge.tsx";
import { Card } from "@/components/card.tsx";
import { CodeBlock } from "@/components/code-block.tsx";
import { Copyable } from "@/components/copy-button.tsx";
import { Details } from "@/components/details.tsx";
import { QueryState } from "@/components/states.tsx";
import { RelativeTime } from "@/components/time.tsx";
import { useCluster } from "@/features/cluster-parts/cluster-context.ts";
import { EventTimeline } from "@/features/events/event-timeline.tsx";
import { StorageCard } from "@/features/storage/storage-card.tsx";
import { ComponentsCard, ConditionsCard } from "./health-cards.tsx";
import { kubeconfigFileName } from "./kubeconfig-dialog.tsx";
import { StepsCard } from "./steps-card.tsx";

function ConnectCard(): ReactNode {
  const { cluster, ref, refusal } = useCluster();
  const { endpoint, phase } = cluster.status;
  if (phase === "Deleting") return null;
  if (refusal("use")) {
    return (
      <Card title="Connect">
        <p className="text-[13px] text-muted">Its API cannot be used until the suspension ends.</p>
      </Card>
    );
  }
  const file = kubeconfigFileName(cluster.name);
  const lines = [
    `airfield cluster kubeconfig ${cluster.name} \\\n  --org ${ref.org} > ${file}`,
    `export KUBECONFIG=$PWD/${file}`,
    "kubectl get namespaces",
  ];
  return (
    <Card title="Connect">
      {endpoint && phase !== "Provisioning" ? (
        <div className="space-y-2.5 text-[13px]">
          <Details items={[["Endpoint", <Copyable key="endpoint" text={endpoint} label="the endpoint" />]]} />
          <p className="text-muted">Download a kubeconfig above, or from a terminal:</p>
          <CodeBlock text={lines.join("\n")} label="the commands" />
        </div>
      ) : (
        <p className="text-[13px] text-muted">
          {phase === "Sleeping"
            ? "It gets an endpoint when it first wakes, or when you download a kubeconfig."
            : "You can download a kubeconfig as soon as the cluster is ready."}
        </p>
      )}
    </Card>
  );
}

function DetailsCard(): ReactNode {
  const { id, spec, status, labels, createdAt } = useCluster().cluster;
  const badges = Object.entries(labels).map(([key, value]) => (
    <Badge key={key} className="mr-1 mb-1 whitespace-normal font-normal">
      {key}={value}
    </Badge>
  ));
  const items: [string, ReactNode][] = [
    ["Kubernetes", status.version ?? spec.version],
    ["Region", status.region],
    ["Datastore", status.datastore?.name ?? "Not chosen yet"],
    ["Created", <RelativeTime key="created" time={createdAt} />],
    ["ID", <Copyable key="id" text={id} label="the id" />],
  ];
  if (badges.length > 0) items.push(["Labels", badges]);
  return (
    <Card title="Details">
      <div className="text-[13px]">
        <Details items={items} />
      </div>
    </Card>
  );
}

function RecentEventsCard(): ReactNode {
  const trpc = useTRPC();
  const { cluster, ref, path } = useCluster();
  const events = useQuery(
    trpc.events.list.queryOptions({ org: ref.org, clusterId: cluster.id, order: "desc", limit: 5 }),
  );
  const all = (
    <Link href={`${path}/events`} prefetch={false} className="rounded text-[13px] text-muted hover:text-ink">
      View all
    </Link>
  );
  return (
    <Card flush title="Recent events" actions={all}>
      <QueryState query={events}>{({ items }) => <EventTimeline events={items} />}</QueryState>
    </Card>
  );
}

export function Overview(): ReactNode {
  const { status } = useCluster().cluster;
  const { steps, components, conditions, deletion } = status;
  const crashed = components.some(({ lastLogLines }) => lastLogLines.length > 0);
  return (
    <div className="grid grid-cols-1 items-start gap-5 xl:grid-cols-[minmax(0,1fr)_26.5rem]">
      <div className="flex flex-col gap-5">
        {crashed && !deletion && <ComponentsCard status={status} />}
        {(!isStopped(status) || steps.length > 0) && <StepsCard steps={steps} />}
        {!crashed && !deletion && <ComponentsCard status={status} />}
        <ConditionsCard conditions={conditions} />
        <RecentEventsCard />
      </div>
      <div className="flex flex-col gap-5">
        <ConnectCard />
        <DetailsCard />
        {!deletion && <StorageCard />}
      </div>
    </div>
  );
}
