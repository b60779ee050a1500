"use client";

import { describeResources, formatSize, type PlanView, type Versioned } from "@airfield/domain";
import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { Ellipsis, Plus, Tags } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Badge } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { Menu, MenuItem } from "@/components/menu.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { PagedList, paging } from "@/components/paged-list.tsx";
import { EmptyState } from "@/components/states.tsx";
import { type Column, Table } from "@/components/table.tsx";
import { formatPrice } from "../amounts.ts";
import { PlanDialog } from "./plan-dialog.tsx";

const unlimited = <span className="whitespace-nowrap text-muted">No limit</span>;

const columns: Column<PlanView>[] = [
  {
    header: "Name",
    cell: ({ name, isDefault }) => (
      <span className="flex flex-wrap items-center gap-x-2 font-medium">
        {name} {isDefault && <Badge tone="info">Default</Badge>}
      </span>
    ),
  },
  { header: "Clusters", cell: ({ limits }) => limits.clusters ?? unlimited },
  { header: "Replicas", cell: ({ limits }) => limits.replicas ?? unlimited },
  {
    header: "Storage",
    cell: ({ limits }) => (limits.storageBytes === null ? unlimited : formatSize(limits.storageBytes)),
  },
  {
    header: "Backups",
    cell: ({ limits }) =>
      limits.backupBytes === null ? <span className="text-muted">Default</span> : formatSize(limits.backupBytes),
  },
  {
    header: "Versions",
    cell: ({ limits }) => limits.versions?.join(", ") ?? <span className="text-muted">All</span>,
  },
  { header: "Pod", cell: ({ resources }) => describeResources(resources) },
  { header: "Replica-hour", cell: ({ prices }) => formatPrice(prices.replicaHourMicros, prices.currency) },
  { header: "Hour asleep", cell: ({ prices }) => formatPrice(prices.asleepHourMicros, prices.currency) },
  { header: "GiB-month", cell: ({ prices }) => formatPrice(prices.storageGibMonthMicros, prices.currency) },
];

function DeletePlanDialog({ name, onClose }: { name: string; onClose: () => void }): ReactNode {
  const remove = useMutation(useTRPC().admin.plans.delete.mutationOptions({ onSuccess: onClose }));
  return (
    <FormDialog
      danger
      title={`Delete plan ${name}?`}
      description="Only a plan that nobody has can go. Closed months keep their prices."
      submitLabel="Delete"
      onClose={onClose}
      onSubmit={() => remove.mutate({ name })}
      busy={remove.isPending}
      error={remove.error}
      command={["admin", "plan", "delete", name]}
    />
  );
}

export function PlansView(): ReactNode {
  const plans = useInfiniteQuery(useTRPC().admin.plans.list.infiniteQueryOptions({}, paging));
  const [editing, setEditing] = useState<{ plan?: Versioned<PlanView> }>();
  const [deleting, setDeleting] = useState<string>();
  const live = plans.data?.pages.flatMap(({ items }) => items).find(({ id }) => id === editing?.plan?.id);
  const actions: Column<Versioned<PlanView>> = {
    header: "Actions",
    className: "w-px text-right",
    cell: (plan) => (
      <Menu
        trigger={
          <Button variant="ghost" size="icon" aria-label={`Actions for ${plan.name}`}>
            <Ellipsis />
          </Button>
        }
      >
        <MenuItem onSelect={() => setEditing({ plan })}>Edit</MenuItem>
        <MenuItem danger onSelect={() => setDeleting(plan.name)}>
          Delete
        </MenuItem>
      </Menu>
    ),
  };
  const empty = (
    <EmptyState icon={Tags} title="No plans yet">
      Without a plan, an organisation has no limits and its usage has no price.
    </EmptyState>
  );
  return (
    <>
      <PageHeader
        title="Plans"
        description="Limits and prices, to assign to organisations."
        actions={
          <Button variant="primary" onClick={() => setEditing({})}>
            <Plus /> Create plan
          </Button>
        }
      />
      <Card flush footer={<CliHint command={["admin", "plan", "list"]} />}>
        <PagedList query={plans} empty={empty}>
          {(items) => <Table label="Plans" rows={items} rowKey={({ id }) => id} columns={[...columns, actions]} />}
        </PagedList>
      </Card>
      {editing && <PlanDialog plan={live ?? editing.plan} onClose={() => setEditing(undefined)} />}
      {deleting && <DeletePlanDialog name={deleting} onClose={() => setDeleting(undefined)} />}
    </>
  );
}
