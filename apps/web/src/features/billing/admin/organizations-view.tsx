"use client";

import { formatSize, type OperatorAccountView } from "@airfield/domain";
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { Building2, Ellipsis } from "lucide-react";
import { type ComponentType, type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Badge } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { SearchInput, Select } from "@/components/controls.tsx";
import { Menu, MenuItem } from "@/components/menu.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { PagedList, paging } from "@/components/paged-list.tsx";
import { EmptyState } from "@/components/states.tsx";
import { type Column, Table } from "@/components/table.tsx";
import { formatDate } from "@/components/time.tsx";
import { TwoLines } from "@/features/identity/two-lines.tsx";
import {
  type AccountDialogProps,
  ExportUsageDialog,
  ResumeDialog,
  SetPlanDialog,
  StripeDialog,
  SuspendDialog,
} from "./organization-dialogs.tsx";

type AccountDialog = ComponentType<AccountDialogProps>;

function share(
  key: keyof OperatorAccountView["used"],
  format: (value: number) => string = String,
): (account: OperatorAccountView) => string {
  return ({ used, plan }) => {
    const limit = plan?.limits[key] ?? null;
    return limit === null ? format(used[key]) : `${format(used[key])} of ${format(limit)}`;
  };
}

function stateOf({ deleted, suspension, overdue, stripe, pricesFrom }: OperatorAccountView): ReactNode {
  const live = suspension ? (
    <Badge dot tone="warning">
      Suspended
    </Badge>
  ) : (
    <Badge dot tone="success">
      Active
    </Badge>
  );
  return (
    <div className="wrap-anywhere max-w-64 space-y-1 text-xs">
      {deleted ? <Badge>Deleted</Badge> : live}
      {suspension && (
        <p className="text-muted">
          By {suspension.sources.join(" and ")}: {suspension.reason}
        </p>
      )}
      {pricesFrom && <p className="text-muted">The plan's prices begin on {pricesFrom.slice(0, 10)}.</p>}
      {overdue && (
        <p className="text-warning">
          Invoice {overdue.invoice} is overdue, and suspends on {formatDate(overdue.suspendAt)}.
        </p>
      )}
      {stripe?.lastError && <p className="text-danger">{stripe.lastError}</p>}
    </div>
  );
}

function actionsOf({ deleted, suspension }: OperatorAccountView): Record<string, AccountDialog> {
  if (deleted) return { "Export usage": ExportUsageDialog };
  return {
    "Set plan": SetPlanDialog,
    "Export usage": ExportUsageDialog,
    "Link to Stripe": StripeDialog,
    ...(suspension ? { Resume: ResumeDialog } : {}),
    ...(suspension?.sources.includes("operator") ? {} : { Suspend: SuspendDialog }),
  };
}

const columns: Column<OperatorAccountView>[] = [
  {
    header: "Name",
    cell: ({ name, plan }) => <TwoLines first={name} second={plan ? `Plan ${plan.name}` : "No plan"} />,
  },
  { header: "State", cell: stateOf },
  { header: "Clusters", cell: share("clusters") },
  { header: "Replicas", cell: share("replicas") },
  { header: "Storage", cell: share("storageBytes", formatSize) },
];

export function OrganizationsView(): ReactNode {
  const [search, setSearch] = useState("");
  const [deleted, setDeleted] = useState(false);
  const [opened, setOpened] = useState<{ Dialog: AccountDialog; account: OperatorAccountView }>();
  const accounts = useInfiniteQuery(
    useTRPC().admin.orgs.list.infiniteQueryOptions(
      { search, deleted, limit: 50 },
      { ...paging, placeholderData: keepPreviousData },
    ),
  );
  const live = accounts.data?.pages.flatMap(({ items }) => items).find(({ id }) => id === opened?.account.id);
  const actions: Column<OperatorAccountView> = {
    header: "Actions",
    className: "w-px text-right",
    cell: (account) => (
      <Menu
        trigger={
          <Button variant="ghost" size="icon" aria-label={`Actions for ${account.name}`}>
            <Ellipsis />
          </Button>
        }
      >
        {Object.entries(actionsOf(account)).map(([label, Dialog]) => (
          <MenuItem key={label} danger={Dialog === SuspendDialog} onSelect={() => setOpened({ Dialog, account })}>
            {label}
          </MenuItem>
        ))}
      </Menu>
    ),
  };
  return (
    <>
      <PageHeader title="Organisations" description="Assign plans, export usage, suspend and resume." />
      <div className="flex flex-wrap gap-2">
        <SearchInput label="Search by name" onSearch={setSearch} />
        <Select
          aria-label="Which organisations"
          value={String(deleted)}
          onChange={(event) => setDeleted(event.target.value === "true")}
        >
          <option value="false">Present</option>
          <option value="true">Deleted</option>
        </Select>
      </div>
      <Card flush footer={<CliHint command={["admin", "org", "list", ...(deleted ? ["--deleted"] : [])]} />}>
        <PagedList query={accounts} empty={<EmptyState icon={Building2} title="No organisation matches" />}>
          {(items) => (
            <Table label="Organisations" rows={items} rowKey={({ id }) => id} columns={[...columns, actions]} />
          )}
        </PagedList>
      </Card>
      {opened && <opened.Dialog account={live ?? opened.account} onClose={() => setOpened(undefined)} />}
    </>
  );
}
