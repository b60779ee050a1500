"use client";

import { type DatastoreMember, type DatastoreTenant, describeStoredBytes } from "@airfield/domain";
import { useMutation, useQuery } from "@tanstack/react-query";
import { ChevronDown } from "lucide-react";
import { useParams } from "next/navigation";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Badge } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { Details } from "@/components/details.tsx";
import { LongTable } from "@/components/long-table.tsx";
import { Menu, MenuItem, MenuSeparator } from "@/components/menu.tsx";
import { Notice } from "@/components/notice.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { QueryState } from "@/components/states.tsx";
import { type Column, Table } from "@/components/table.tsx";
import { RelativeTime } from "@/components/time.tsx";
import { DrainDialog, MoveButton } from "@/features/backups/move-dialogs.tsx";
import { MovesCard } from "@/features/backups/moves-card.tsx";
import { CordonButton } from "@/features/console/cordon-button.tsx";
import { HealthBadges } from "@/features/console/health-badges.tsx";
import { toasts } from "@/features/console/parts.tsx";
import { WriteOffDialog } from "@/features/deletions/orphan-dialogs.tsx";
import { DefragmentCard } from "@/features/storage/defragment-card.tsx";
import { CredentialsDialog } from "./connection-dialogs.tsx";
import { type DatastoreDialogProps, LimitDialog, RemoveDialog, TieDialog } from "./datastore-dialogs.tsx";
import { describeTenants, SizeMeter } from "./datastore-table.tsx";
import { ScanCard } from "./scan-card.tsx";

type Datastore = DatastoreDialogProps["datastore"];

function memberColumns(healthy: boolean): Column<DatastoreMember>[] {
  const stateOf = ({ answers, leader }: DatastoreMember): ReactNode => {
    if (!healthy || answers === null) return <Badge>Unknown</Badge>;
    return (
      <Badge dot tone={answers ? "success" : "danger"}>
        {answers ? (leader ? "Leader" : "Follower") : "Silent"}
      </Badge>
    );
  };
  return [
    { header: "Name", cell: ({ name }) => name },
    { header: "Address", cell: ({ urls }) => <code className="wrap-anywhere text-xs">{urls.join(" ")}</code> },
    { header: "State", cell: stateOf },
  ];
}

const tenantColumns: Column<DatastoreTenant>[] = [
  {
    header: "Cluster",
    cell: ({ org, clusterName, deleting }) => (
      <span className="wrap-anywhere">
        <span className="text-muted">{org}/</span>
        {clusterName} {deleting && <Badge tone="warning">Deleting</Badge>}
      </span>
    ),
  },
  { header: "Prefix", cell: ({ prefix }) => <code className="wrap-anywhere text-xs">{prefix}</code> },
  {
    header: "Size",
    cell: ({ storageBytes }) => describeStoredBytes(storageBytes),
    className: "whitespace-nowrap text-right tabular-nums",
  },
];

function moveColumn(from: Datastore): Column<DatastoreTenant> {
  return { header: "Actions", className: "text-right", cell: (tenant) => <MoveButton tenant={tenant} from={from} /> };
}

function Actions({ datastore }: { datastore: Datastore }): ReactNode {
  const { id, name, state, orphans } = datastore;
  const { datastores, orphans: orphanRoutes } = useTRPC().admin;
  const cordon = useMutation(datastores.cordon.mutationOptions(toasts(`${name} takes no new clusters.`)));
  const uncordon = useMutation(datastores.uncordon.mutationOptions(toasts(`${name} is back in service.`)));
  const retry = useMutation(orphanRoutes.retryAll.mutationOptions(toasts("The reaper tries again.")));
  const [dialog, setDialog] = useState<"credentials" | "limit" | "tie" | "drain" | "remove" | "writeOff">();
  const props = { datastore, onClose: () => setDialog(undefined) };
  const toggle = state === "active" ? cordon : uncordon;
  return (
    <>
      <CordonButton state={state} busy={toggle.isPending} onClick={() => toggle.mutate({ datastore: id })} />
      <Menu
        trigger={
          <Button>
            Manage <ChevronDown />
          </Button>
        }
      >
        <MenuItem onSelect={() => setDialog("credentials")}>Replace credentials</MenuItem>
        <MenuItem onSelect={() => setDialog("limit")}>Limit tenants</MenuItem>
        {state !== "lost" && <MenuItem onSelect={() => setDialog("drain")}>Drain</MenuItem>}
        <MenuItem onSelect={() => setDialog("tie")}>Tie to a region</MenuItem>
        {orphans > 0 && <MenuItem onSelect={() => retry.mutate({ datastore: id })}>Retry its orphans</MenuItem>}
        {orphans > 0 && <MenuItem onSelect={() => setDialog("writeOff")}>Write off its orphans</MenuItem>}
        <MenuSeparator />
        <MenuItem danger onSelect={() => setDialog("remove")}>
          Remove or declare lost
        </MenuItem>
      </Menu>
      {dialog === "credentials" && <CredentialsDialog {...props} />}
      {dialog === "limit" && <LimitDialog {...props} />}
      {dialog === "drain" && <DrainDialog {...props} />}
      {dialog === "tie" && <TieDialog {...props} />}
      {dialog === "remove" && <RemoveDialog {...props} onDrain={() => setDialog("drain")} />}
      {dialog === "writeOff" && <WriteOffDialog target={{ kind: "datastore", id, name }} onClose={props.onClose} />}
    </>
  );
}

function Loaded({ datastore }: { datastore: Datastore }): ReactNode {
  const { name, health, healthy, problem, warnings, clusters, state } = datastore;
  const facts: [string, ReactNode][] = [
    [healthy ? "Healthy since" : "Unhealthy since", <RelativeTime key="since" time={health.since} />],
    ["Size", <SizeMeter key="size" health={health} />],
    ["Version", health.version ?? "Not seen yet"],
    ["Region", datastore.region ?? "Any"],
    ["Tenants", describeTenants(datastore)],
    ["Orphans", datastore.orphans],
    [
      "Endpoints",
      <code key="endpoints" className="text-xs">
        {datastore.endpoints.join(" ")}
      </code>,
    ],
    ["Credentials expire", <RelativeTime key="expiry" time={datastore.credentialsExpireAt} />],
  ];
  if (health.replacedAt) facts.push(["Wiped or replaced", <RelativeTime key="replaced" time={health.replacedAt} />]);
  return (
    <>
      <PageHeader
        parent={{ href: "/admin/datastores", label: "Datastores" }}
        title={name}
        badge={<HealthBadges {...datastore} />}
        description={
          datastore.closedBecause === null
            ? "It takes new clusters."
            : problem
              ? "It takes no new clusters."
              : datastore.closedBecause
        }
        actions={<Actions datastore={datastore} />}
      />
      {problem && <Notice tone="danger" title={problem} />}
      {warnings.map((warning) => (
        <Notice key={warning} tone="warning" title={<span className="font-normal">{warning}</span>} />
      ))}
      <div className="grid gap-[inherit] lg:grid-cols-2">
        <Card
          title="Health"
          footer={<CliHint command={["admin", "datastore", state === "active" ? "cordon" : "uncordon", name]} />}
        >
          <Details items={facts} />
        </Card>
        <Card flush title="Members" footer={<CliHint command={["admin", "datastore", "get", name]} />}>
          <Table
            label="Members"
            rows={health.members}
            rowKey={(member) => member.name}
            columns={memberColumns(healthy)}
          />
        </Card>
      </div>
      <MovesCard datastore={datastore} />
      <Card flush title="Tenants" description={clusters.length === 0 && "No cluster has its data here."}>
        {clusters.length > 0 && (
          <LongTable
            label="Tenants"
            rows={clusters}
            rowKey={({ prefix }) => prefix}
            columns={[...tenantColumns, moveColumn(datastore)]}
          />
        )}
      </Card>
      <DefragmentCard datastore={datastore} />
      <ScanCard datastore={datastore} />
    </>
  );
}

export function DatastoreDetail(): ReactNode {
  const { id } = useParams<{ id: string }>();
  const datastore = useQuery(useTRPC().admin.datastores.get.queryOptions({ datastore: id }));
  return <QueryState query={datastore}>{(loaded) => <Loaded datastore={loaded} />}</QueryState>;
}
