"use client";

import { formerThings, type NodeView } from "@airfield/domain";
import { useInfiniteQuery } from "@tanstack/react-query";
import { Plus, Server } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Badge } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { PagedList, paging } from "@/components/paged-list.tsx";
import { EmptyState } from "@/components/states.tsx";
import { type Column, Table } from "@/components/table.tsx";
import { RelativeTime } from "@/components/time.tsx";
import { useCluster } from "@/features/cluster-parts/cluster-context.ts";
import { TwoLines } from "@/features/identity/two-lines.tsx";
import { CommandDialog } from "./command-dialog.tsx";
import { TokensCard } from "./tokens-card.tsx";

function sizeOf({ cpu, memory }: NodeView): string {
  // Kubernetes writes a quantity in the largest unit that divides it.
  const [, amount, unit] = /^(\d+)([KMGT])i$/.exec(memory) ?? [];
  const shownMemory = unit ? `${(Number(amount) * 1024 ** ("KMGT".indexOf(unit) - 2)).toFixed(1)} GiB` : memory;
  return [cpu && `${cpu} CPU`, shownMemory].filter(Boolean).join(", ");
}

function NodeState({ node }: { node: NodeView }): ReactNode {
  return (
    <div className="max-w-sm space-y-1">
      <div className="flex flex-wrap gap-1.5">
        <Badge dot tone={node.ready ? "success" : "danger"}>
          {node.ready ? "Ready" : "Not ready"}
        </Badge>
        {node.unschedulable && <Badge tone="neutral">Cordoned</Badge>}
        {formerThings(node).length > 0 && <Badge tone="warning">To be moved</Badge>}
      </div>
      {node.problems.length > 0 && <p className="wrap-anywhere text-muted text-xs">{node.problems.join(" ")}</p>}
    </div>
  );
}

const columns: Column<NodeView>[] = [
  { header: "Name", cell: ({ name, address }) => <TwoLines first={name} second={address} /> },
  { header: "State", cell: (node) => <NodeState node={node} /> },
  { header: "Kubelet", cell: ({ kubeletVersion }) => kubeletVersion },
  { header: "Machine", cell: (node) => <TwoLines first={sizeOf(node)} second={node.system} /> },
  {
    header: "Joined",
    className: "whitespace-nowrap text-muted",
    cell: ({ createdAt }) => <RelativeTime time={createdAt} />,
  },
];

export function NodesView(): ReactNode {
  const trpc = useTRPC();
  const { cluster, ref, can, refusal, command } = useCluster();
  const query = useInfiniteQuery(trpc.clusters.nodes.infiniteQueryOptions(ref, paging));
  const [joining, setJoining] = useState(false);
  const { phase } = cluster.status;
  const serving = phase === "Ready" || phase === "Updating";
  const join = can("member") && (
    <Button
      size="sm"
      disabled={!serving && phase !== "Degraded"}
      refusal={refusal("connect")}
      onClick={() => setJoining(true)}
    >
      <Plus /> Join a node
    </Button>
  );
  const empty = (
    <EmptyState icon={Server} title="No node has joined">
      Pods need a machine to run on. Any Linux machine with kubeadm can join, and shows here as soon as it does.
    </EmptyState>
  );
  return (
    <>
      <Card
        flush
        title="Nodes"
        description={serving ? "The machines that run this cluster's pods." : `As last seen: the cluster is ${phase}.`}
        actions={join}
        footer={<CliHint command={command("nodes")} />}
      >
        <PagedList query={query} empty={empty}>
          {(nodes) => <Table label="Nodes" columns={columns} rows={nodes} rowKey={({ name }) => name} />}
        </PagedList>
      </Card>
      {can("member") && <TokensCard />}
      {joining && <CommandDialog purpose="join" onClose={() => setJoining(false)} />}
    </>
  );
}
