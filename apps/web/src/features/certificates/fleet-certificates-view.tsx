"use client";

import type { ApiOutputs } from "@airfield/api";
import { useInfiniteQuery } from "@tanstack/react-query";
import { ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { PagedList, paging } from "@/components/paged-list.tsx";
import { EmptyState } from "@/components/states.tsx";
import { type Column, Table } from "@/components/table.tsx";
import { RelativeTime, useNow } from "@/components/time.tsx";
import { ClusterLink } from "@/features/cluster-parts/cluster-link.tsx";
import { axisOver, CertificateName, LifetimeBar, LifetimeLegend } from "./lifetime.tsx";

type Row = ApiOutputs["admin"]["certificates"]["list"]["items"][number];

function columnsAt(now: number): Column<Row>[] {
  return [
    {
      header: "Cluster",
      cell: ({ org, clusterName }) => (
        <>
          <span className="wrap-anywhere text-muted">{org} / </span>
          <ClusterLink org={org} name={clusterName} tab="/certificates" />
        </>
      ),
    },
    { header: "Certificate", cell: (row) => <CertificateName certificate={row} now={now} /> },
    {
      header: "Lifetime",
      className: "w-1/4",
      cell: (row) => <LifetimeBar certificate={row} axis={axisOver([row], now)} />,
    },
    {
      header: "Renewal",
      className: "text-muted",
      cell: ({ renewAt }) => (renewAt ? <RelativeTime time={renewAt} /> : "By a rotation"),
    },
    { header: "Expiry", className: "text-right", cell: ({ notAfter }) => <RelativeTime time={notAfter} /> },
  ];
}

export function FleetCertificatesView(): ReactNode {
  const trpc = useTRPC();
  const now = useNow(5000);
  const certificates = useInfiniteQuery(trpc.admin.certificates.list.infiniteQueryOptions({ limit: 50 }, paging));
  const none = (
    <EmptyState icon={ShieldCheck} title="No certificates yet">
      They are issued when a cluster is created.
    </EmptyState>
  );
  return (
    <>
      <PageHeader
        title="Certificates"
        description="Those of every cluster, soonest expiry first."
        actions={<LifetimeLegend />}
      />
      <Card flush footer={<CliHint command={["admin", "certificate", "list"]} />}>
        <PagedList query={certificates} empty={none}>
          {(rows) => <Table label="Certificates" columns={columnsAt(now)} rows={rows} rowKey={({ id }) => id} />}
        </PagedList>
      </Card>
    </>
  );
}
